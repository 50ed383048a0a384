package main

import (
	"log"
	"net/http"
	"time"

	"helpdesk/api"
	"helpdesk/store"
)

func main() {
	log.Fatal(http.ListenAndServe("localhost:8080", api.New(store.New(), time.Now)))
}
