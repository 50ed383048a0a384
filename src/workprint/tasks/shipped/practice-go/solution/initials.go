package practice

import "strings"

// Initials gives the first letter of each word, in capitals.
func Initials(name string) string {
	var letters []rune
	for _, word := range strings.Fields(name) {
		letters = append(letters, []rune(word)[0])
	}
	return strings.ToUpper(string(letters))
}
