package spelling

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Suggest names the choice that is nearest to a mistyped word, or all of them if none is near.
func Suggest(typed string, choices []string) string {
	typed = strings.ToLower(typed)
	nearest, least := "", max(2, utf8.RuneCountInString(typed)/3)+1
	for _, choice := range choices {
		distance := levenshtein.ComputeDistance(typed, choice)
		if len(typed) > 2 && (strings.HasPrefix(choice, typed) || strings.HasPrefix(typed, choice)) {
			distance = min(distance, 2)
		}
		if distance < least {
			nearest, least = choice, distance
		}
	}
	if nearest == "" {
		return "the choices are " + strings.Join(choices, ", ")
	}
	return fmt.Sprintf("did you mean %q?", nearest)
}
