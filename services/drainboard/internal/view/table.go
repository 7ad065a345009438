package view

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/drainboard/drainboard/services/drainboard/internal/harmless"
)

// widestPadding keeps one long cell from pushing the columns of every row apart.
const widestPadding = 48

type cell struct {
	tone Tone
	text string
}

func plain(text string) cell { return cell{Plain, text} }

type table struct{ rows [][]cell }

func newTable(headings ...string) *table {
	row := make([]cell, len(headings))
	for i, heading := range headings {
		row[i] = cell{Quiet, heading}
	}
	return &table{rows: [][]cell{row}}
}

func (t *table) add(row ...cell) { t.rows = append(t.rows, row) }

// fact adds a labelled value, unless it is empty.
func (t *table) fact(label string, value cell) {
	if value.text != "" {
		t.add(cell{Quiet, label}, value)
	}
}

// facts adds a row for each value, under one label.
func (t *table) facts(label string, tone Tone, values []string) {
	for _, value := range values {
		t.fact(label, cell{tone, value})
	}
}

// omitEmpty removes those of the named columns in which no row has a value.
func (t *table) omitEmpty(headings ...string) {
	for _, heading := range headings {
		i := slices.Index(t.rows[0], cell{Quiet, heading})
		if slices.ContainsFunc(t.rows[1:], func(row []cell) bool { return row[i].text != "" }) {
			continue
		}
		for r, row := range t.rows {
			t.rows[r] = slices.Delete(row, i, i+1)
		}
	}
}

// table aligns the rows, and keeps every word.
func (s Screen) table(t *table) string {
	widths := t.widths()
	var b strings.Builder
	for _, row := range t.rows {
		var line strings.Builder
		for i, c := range row {
			text := s.Paint(c.tone, c.text)
			line.WriteString(text + strings.Repeat(" ", max(0, widths[i]-ansi.StringWidth(text))+2))
		}
		b.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	return b.String()
}

// listing is a table whose rows do not wrap on a terminal.
func (s Screen) listing(t *table) string {
	var b strings.Builder
	for line := range strings.Lines(s.table(t)) {
		b.WriteString(s.fit(strings.TrimSuffix(line, "\n")) + "\n")
	}
	return b.String()
}

func (t *table) widths() map[int]int {
	widths := map[int]int{}
	for _, row := range t.rows {
		for i, c := range row {
			widths[i] = max(widths[i], min(widestPadding, ansi.StringWidth(harmless.Line(c.text))))
		}
	}
	return widths
}
