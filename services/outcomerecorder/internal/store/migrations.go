// Package store is the outcome-recorder's schema and its named queries. Rows are only ever added.
package store

import "embed"

// Migrations holds the schema's migrations.
//
//go:embed migrations
var Migrations embed.FS
