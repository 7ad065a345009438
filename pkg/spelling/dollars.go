package spelling

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// amount has no comma, which is a decimal point to some people and a separator of thousands to others.
var amount = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

// Dollars spells an amount to the cent, or finer if it is less than one. It rounds nothing down to zero.
func Dollars(dollars float64) string {
	if dollars > 0 && dollars < 0.0001 {
		return "<$0.0001"
	}
	if dollars > 0 && dollars < 0.01 {
		return fmt.Sprintf("$%.4f", dollars)
	}
	return fmt.Sprintf("$%.2f", dollars)
}

// ParseDollars reads an amount such as 2.50 or $2.50.
func ParseDollars(text string) (float64, error) {
	digits := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(text), "$"))
	dollars, err := strconv.ParseFloat(digits, 64)
	if err != nil || !amount.MatchString(digits) {
		return 0, fmt.Errorf("%q is not an amount of US dollars: write it as 5 or 2.50, with no comma", text)
	}
	return dollars, nil
}
