// Package outside tests the library as another module uses it: by its public names, and against the command.
// scripts/check-install.sh copies it out of the tree and runs it there.
package outside
