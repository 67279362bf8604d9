package admission

import (
	"slices"
	"strings"
)

// Closest returns the word that text is most likely a slip for, or "" if none is near.
func Closest(text string, words []string) (closest string) {
	text = strings.ToLower(text)
	if slices.Contains(words, text) {
		return text
	}
	allowedSlips := 1
	if len(text) >= 10 {
		allowedSlips = 2
	}
	best := allowedSlips + 1
	for _, word := range words {
		if gap := len(word) - len(text); max(gap, -gap) >= best {
			continue
		}
		if slips := distance(text, strings.ToLower(word)); slips < best {
			best = slips
			closest = word
		}
	}
	return closest
}

// distance counts the letters to add, drop, replace or swap with a neighbour.
func distance(a, b string) int {
	rows := make([][]int, len(a)+1)
	for i := range rows {
		rows[i] = make([]int, len(b)+1)
		for j := range rows[i] {
			switch {
			case i == 0 || j == 0:
				rows[i][j] = i + j
			case a[i-1] == b[j-1]:
				rows[i][j] = rows[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				rows[i][j] = 1 + min(rows[i-1][j], rows[i][j-1], rows[i-2][j-2])
			default:
				rows[i][j] = 1 + min(rows[i-1][j], rows[i][j-1], rows[i-1][j-1])
			}
		}
	}
	return rows[len(a)][len(b)]
}
