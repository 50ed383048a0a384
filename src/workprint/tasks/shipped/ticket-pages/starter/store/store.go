// Package store keeps all tickets in memory.
package store

import (
	"slices"
	"sync"

	"helpdesk/ticket"
)

type Store struct {
	mu sync.RWMutex
	// In order of ID, which find relies on.
	tickets []ticket.Ticket
}

func New() *Store {
	return &Store{}
}

// Add gives the ticket the next ID, and stores it.
func (s *Store) Add(t ticket.Ticket) ticket.Ticket {
	s.mu.Lock()
	defer s.mu.Unlock()
	t.ID = len(s.tickets) + 1
	s.tickets = append(s.tickets, t)
	return t
}

// All gives every ticket without copying. Writers never change what a reader already holds.
func (s *Store) All() []ticket.Ticket {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.tickets
}

func (s *Store) Get(id int) (ticket.Ticket, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	at, found := s.find(id)
	if !found {
		return ticket.Ticket{}, false
	}
	return s.tickets[at], true
}

// SetStatus is false if there is no such ticket.
func (s *Store) SetStatus(id int, status ticket.Status) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	at, found := s.find(id)
	if found {
		s.tickets = slices.Clone(s.tickets)
		s.tickets[at].Status = status
	}
	return found
}

func (s *Store) find(id int) (int, bool) {
	return slices.BinarySearchFunc(s.tickets, id, func(t ticket.Ticket, id int) int { return t.ID - id })
}
