package api_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"helpdesk/api"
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

func TestPeopleSeeOnlyTheirOwnTickets(t *testing.T) {
	d := newDesk(t, time.Minute)
	d.open("user-1", 1)
	d.open("user-2", 1)
	ids, _ := d.page("user-2", "", "")
	d.expect(ids, 2)
}

func TestTheCursorLeadsToTheNextPage(t *testing.T) {
	d := newDesk(t, time.Minute)
	d.open("user-1", 3)
	ids, cursor := d.page("agent", "limit=2", "")
	d.expect(ids, 3, 2)
	ids, cursor = d.page("agent", "limit=2", cursor)
	d.expect(ids, 1)
	if cursor != "" {
		t.Fatalf("the last page has the cursor %q", cursor)
	}
}
