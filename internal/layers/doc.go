// Package layers holds the tests of the module's layout, which docs/architecture.md describes.
package layers
