package api

import (
	"net/http"
	"sort"
	"strconv"
	"time"

	"helpdesk/ticket"
)

type listJSON struct {
	Tickets    []ticketJSON `json:"tickets"`
	NextCursor string       `json:"next_cursor"`
}

func (s *server) list(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	viewer, status := viewerOf(r), ticket.Status(query.Get("status"))
	limit, before := 25, time.Time{}
	var err error
	if raw := query.Get("limit"); raw != "" {
		if limit, err = strconv.Atoi(raw); err != nil || limit < 1 || limit > 100 {
			writeError(w, http.StatusBadRequest, "invalid limit")
			return
		}
	}
	if raw := query.Get("cursor"); raw != "" {
		if before, err = time.Parse(time.RFC3339Nano, raw); err != nil {
			writeError(w, http.StatusBadRequest, "invalid cursor")
			return
		}
	}
	all := s.store.All()
	sort.Slice(all, func(i, j int) bool { return all[i].CreatedAt.After(all[j].CreatedAt) })
	answer := listJSON{Tickets: []ticketJSON{}}
	var last time.Time
	for _, t := range all {
		if !viewer.CanSee(t) || (status != "" && t.Status != status) || (!before.IsZero() && !t.CreatedAt.Before(before)) {
			continue
		}
		if len(answer.Tickets) == limit {
			answer.NextCursor = last.Format(time.RFC3339Nano)
			break
		}
		answer.Tickets, last = append(answer.Tickets, toJSON(t)), t.CreatedAt
	}
	writeJSON(w, http.StatusOK, answer)
}
