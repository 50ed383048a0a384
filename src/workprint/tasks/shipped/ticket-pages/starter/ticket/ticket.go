// Package ticket says what a ticket is, and who may see it.
package ticket

import "time"

type Status string

const (
	Open   Status = "open"
	Closed Status = "closed"
)

type Ticket struct {
	// Given by the store, counting up from 1.
	ID        int
	Subject   string
	Requester string
	Status    Status
	CreatedAt time.Time
}
