// Package importer brings in a new customer's tickets from their old help desk.
package importer

import (
	"encoding/csv"
	"fmt"
	"io"
	"time"

	"helpdesk/store"
	"helpdesk/ticket"
)

// Import reads rows of day, requester and subject, in any order. It stores all of them or none.
// Old help desks export the day that a ticket was opened, but not the time.
func Import(s *store.Store, from io.Reader) error {
	reader := csv.NewReader(from)
	reader.FieldsPerRecord = 3
	rows, err := reader.ReadAll()
	if err != nil {
		return err
	}
	tickets := make([]ticket.Ticket, len(rows))
	for i, row := range rows {
		day, err := time.Parse(time.DateOnly, row[0])
		if err != nil {
			return fmt.Errorf("row %d: %w", i+1, err)
		}
		tickets[i] = ticket.Ticket{Requester: row[1], Subject: row[2], Status: ticket.Open, CreatedAt: day}
	}
	for _, t := range tickets {
		s.Add(t)
	}
	return nil
}
