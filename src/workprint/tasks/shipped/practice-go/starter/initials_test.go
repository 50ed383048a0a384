package practice

import "testing"

func TestThreeWords(t *testing.T) {
	if got := Initials("Ada King Lovelace"); got != "AKL" {
		t.Errorf("got %q, want AKL", got)
	}
}
