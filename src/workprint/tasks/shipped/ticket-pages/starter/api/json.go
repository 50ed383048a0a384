package api

import (
	"encoding/json"
	"net/http"
	"time"

	"helpdesk/ticket"
)

type ticketJSON struct {
	ID        int           `json:"id"`
	Subject   string        `json:"subject"`
	Status    ticket.Status `json:"status"`
	CreatedAt string        `json:"created_at"`
}

func toJSON(t ticket.Ticket) ticketJSON {
	return ticketJSON{t.ID, t.Subject, t.Status, t.CreatedAt.UTC().Format(time.RFC3339)}
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	json.NewEncoder(w).Encode(body)
}

func writeError(w http.ResponseWriter, status int, message string) {
	writeJSON(w, status, map[string]string{"error": message})
}
