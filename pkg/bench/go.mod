module github.com/drainboard/drainboard/pkg/bench

go 1.26.8
