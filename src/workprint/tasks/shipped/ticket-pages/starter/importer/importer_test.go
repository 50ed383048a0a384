package importer

import (
	"strings"
	"testing"

	"helpdesk/store"
)

func TestABadRowImportsNothing(t *testing.T) {
	s := store.New()
	err := Import(s, strings.NewReader("2025-03-01,user-1,Printer\nyesterday,user-2,Login\n"))
	if err == nil || len(s.All()) != 0 {
		t.Fatalf("got error %v and %d tickets", err, len(s.All()))
	}
}
