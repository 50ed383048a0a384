// These tests have a package of their own, so that no test that a candidate adds can clash with them.
package acceptance

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"helpdesk/api"
	"helpdesk/importer"
	"helpdesk/store"
)

// desk is a help desk whose clock moves on by step for each new ticket.
type desk struct {
	*testing.T
	store   *store.Store
	handler http.Handler
}

func newDesk(t *testing.T, step time.Duration) desk {
	s, now := store.New(), time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	return desk{t, s, api.New(s, func() time.Time { now = now.Add(step); return now })}
}

// send makes a request as the user. The user "agent" has that role.
func (d desk) send(user, method, target, body string) *httptest.ResponseRecorder {
	request, answer := httptest.NewRequest(method, target, strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("X-User", user)
	if user == "agent" {
		request.Header.Set("X-Role", "agent")
	}
	d.handler.ServeHTTP(answer, request)
	return answer
}

func (d desk) open(user string, count int) {
	for range count {
		d.send(user, "POST", "/tickets", `{"subject": "Help"}`)
	}
}

func (d desk) page(user, query, cursor string) (ids []int, next string) {
	d.Helper()
	if cursor != "" {
		query += "&cursor=" + url.QueryEscape(cursor)
	}
	answer := d.send(user, "GET", "/tickets?"+query, "")
	var body struct {
		Tickets    []struct{ ID int }
		NextCursor string `json:"next_cursor"`
	}
	if answer.Code != http.StatusOK || json.Unmarshal(answer.Body.Bytes(), &body) != nil {
		d.Fatalf("got %d %s", answer.Code, answer.Body)
	}
	for _, t := range body.Tickets {
		ids = append(ids, t.ID)
	}
	return ids, body.NextCursor
}

func (d desk) expect(got []int, want ...int) {
	d.Helper()
	if !slices.Equal(got, want) {
		d.Fatalf("got tickets %v, want %v", got, want)
	}
}

func (d desk) follow(user, query, cursor string) (all []int) {
	d.Helper()
	for range 50 {
		ids, next := d.page(user, query, cursor)
		all, cursor = append(all, ids...), next
		if cursor == "" {
			return all
		}
	}
	d.Fatal("the cursors never end")
	return nil
}

func (d desk) importDays(days ...string) {
	for _, day := range days {
		if err := importer.Import(d.store, strings.NewReader(day+",user-1,Old\n")); err != nil {
			d.Fatal(err)
		}
	}
}

func TestPagesHold25ByDefault(t *testing.T) {
	d := newDesk(t, time.Minute)
	d.open("user-1", 30)
	if ids, _ := d.page("agent", "", ""); len(ids) != 25 {
		t.Fatalf("got %d tickets", len(ids))
	}
}

func TestPagesRefuseABadLimitOrCursor(t *testing.T) {
	d := newDesk(t, time.Minute)
	for _, query := range []string{"limit=0", "limit=-1", "limit=101", "limit=ten", "cursor=%21%21"} {
		if code := d.send("agent", "GET", "/tickets?"+query, "").Code; code != http.StatusBadRequest {
			t.Errorf("%s: got %d", query, code)
		}
	}
}

func TestPagesEndOnAFullLastPage(t *testing.T) {
	d := newDesk(t, time.Minute)
	d.open("user-1", 1)
	d.open("user-2", 2)
	d.open("user-1", 3)
	ids, cursor := d.page("user-2", "limit=2", "")
	d.expect(ids, 3, 2)
	if cursor != "" {
		t.Fatalf("the last page has the cursor %q", cursor)
	}
}

func TestPagesHoldStillWhileTicketsOpenAndClose(t *testing.T) {
	d := newDesk(t, time.Minute)
	d.open("user-1", 5)
	ids, cursor := d.page("agent", "status=open&limit=2", "")
	d.expect(ids, 5, 4)
	d.open("user-1", 3)
	d.send("agent", "POST", "/tickets/4/close", "")
	d.expect(d.follow("agent", "status=open&limit=2", cursor), 3, 2, 1)
}

func TestPagesKeepTicketsOpenedWithinOneSecond(t *testing.T) {
	d := newDesk(t, 300*time.Microsecond)
	d.open("user-1", 5)
	d.expect(d.follow("agent", "limit=2", ""), 5, 4, 3, 2, 1)
}

func TestPagesPlaceImportedTicketsByTheirDay(t *testing.T) {
	d := newDesk(t, time.Minute)
	d.open("user-1", 1)
	d.importDays("2025-01-05", "2025-06-01", "2024-11-30")
	d.expect(d.follow("agent", "limit=2", ""), 1, 3, 2, 4)
}

func TestPagesKeepTicketsImportedForTheSameDay(t *testing.T) {
	d := newDesk(t, time.Minute)
	d.importDays(slices.Repeat([]string{"2025-01-05"}, 7)...)
	d.expect(slices.Sorted(slices.Values(d.follow("agent", "limit=3", ""))), 1, 2, 3, 4, 5, 6, 7)
}

func TestPagesLeaveEveryTicketReachableByItsID(t *testing.T) {
	d := newDesk(t, time.Minute)
	d.open("user-1", 5)
	d.page("agent", "limit=2", "")
	for id := 1; id <= 5; id++ {
		if code := d.send("agent", "GET", fmt.Sprint("/tickets/", id), "").Code; code != http.StatusOK {
			t.Errorf("ticket %d: got %d after the list was read", id, code)
		}
	}
}
