package practice

import "testing"

func TestSmallLetters(t *testing.T) {
	if got := Initials("ada lovelace"); got != "AL" {
		t.Errorf("got %q, want AL", got)
	}
}
