// Package memo caches results for concurrent workers. A sync.Map would box each key and value, and follows
// twice as many pointers for a look-up.
package memo

import "sync"

// A Map holds a value for each key that it has been asked for. The zero value is ready for concurrent use.
type Map[K comparable, V any] struct {
	mu     sync.RWMutex
	values map[K]V
}

// Get returns the value of a key, and computes it if there is none yet. Workers that race may each call
// compute, but all get the same value.
func (m *Map[K, V]) Get(key K, compute func() V) V {
	m.mu.RLock()
	value, known := m.values[key]
	m.mu.RUnlock()
	if known {
		return value
	}
	value = compute()
	m.mu.Lock()
	defer m.mu.Unlock()
	if first, known := m.values[key]; known {
		return first
	}
	if m.values == nil {
		m.values = map[K]V{}
	}
	m.values[key] = value
	return value
}

// Has reports whether a key has a value yet.
func (m *Map[K, V]) Has(key K) bool {
	m.mu.RLock()
	defer m.mu.RUnlock()
	_, known := m.values[key]
	return known
}
