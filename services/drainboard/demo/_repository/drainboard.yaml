workspace:
  repository: .
  target: drainboard-work
  base: main
  landing: merge
  check: go vet ./... && go test ./...
  test: go test -run "^$1\$" ./...
  protect: [agent.sh, drainboard.yaml]

agents:
  - name: scripted
    command: sh agent.sh

board:
  key: words
  lanes: 2

cards:
  - key: split
    title: Split a text into words
    prompt: Add Split, which returns the words of a text without its punctuation.
    criteria:
      - text: Punctuation is dropped
        test: TestSplit
  - key: review-split
    title: Review Split
    blocked_by: [split]
    read_only: true
    criteria:
      - text: Split is documented
        command: grep -q '^// Split ' split.go

  - key: count
    title: Count the words of a text
    prompt: Add Count, which says how often each word occurs, whatever its letter case.
    blocked_by: [split, review-split]
    criteria:
      - text: Letter case is ignored
        test: TestCount
  - key: review-count
    title: Review Count
    blocked_by: [count]
    read_only: true
    criteria:
      - text: Count is documented
        command: grep -q '^// Count ' count.go

  - key: top
    title: Find the most frequent words
    prompt: Add Top, which returns the n most frequent words, with ties in alphabetical order.
    blocked_by: [count, review-count]
    criteria:
      - text: Ties are in alphabetical order
        test: TestTop
  - key: review-top
    title: Review Top
    blocked_by: [top]
    read_only: true
    criteria:
      - text: Top is documented
        command: grep -q '^// Top ' top.go
