// Package words finds the most frequent words of a text.
package words
