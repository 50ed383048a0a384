package practice

// Initials gives the first letter of each word, in capitals.
func Initials(name string) string {
	return name
}
