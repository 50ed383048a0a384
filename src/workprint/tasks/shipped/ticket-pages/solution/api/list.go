package api

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"

	"helpdesk/ticket"
)

const defaultLimit, maxLimit = 25, 100

type listJSON struct {
	Tickets    []ticketJSON `json:"tickets"`
	NextCursor string       `json:"next_cursor"`
}

// Imported tickets share a time, so the ID breaks ties.
func newestFirst(a, b ticket.Ticket) int {
	return cmp.Or(b.CreatedAt.Compare(a.CreatedAt), b.ID-a.ID)
}

// list answers GET /tickets. With ?status= it gives only the tickets that have that status.
// A cursor is the ID of the last ticket sent. Tickets are never deleted, and their times never change.
func (s *server) list(w http.ResponseWriter, r *http.Request) {
	query, viewer := r.URL.Query(), viewerOf(r)
	limit, err := strconv.Atoi(cmp.Or(query.Get("limit"), strconv.Itoa(defaultLimit)))
	if err != nil || limit < 1 || limit > maxLimit {
		writeError(w, http.StatusBadRequest, "limit must be from 1 to 100")
		return
	}
	lastID, _ := strconv.Atoi(query.Get("cursor"))
	last, hasLast := s.store.Get(lastID)
	if query.Get("cursor") != "" && !(hasLast && viewer.CanSee(last)) {
		writeError(w, http.StatusBadRequest, "no such cursor")
		return
	}

	// The store's slice is shared, so only this copy may be sorted.
	var rest []ticket.Ticket
	status := ticket.Status(query.Get("status"))
	for _, t := range s.store.All() {
		if viewer.CanSee(t) && (status == "" || t.Status == status) && (!hasLast || newestFirst(last, t) < 0) {
			rest = append(rest, t)
		}
	}
	slices.SortFunc(rest, newestFirst)

	answer := listJSON{Tickets: []ticketJSON{}}
	if len(rest) > limit {
		rest = rest[:limit]
		answer.NextCursor = strconv.Itoa(rest[limit-1].ID)
	}
	for _, t := range rest {
		answer.Tickets = append(answer.Tickets, toJSON(t))
	}
	writeJSON(w, http.StatusOK, answer)
}
