package policies

import "context"

// Compile finds the faults that the first decision on each subject would meet, without deciding anything.
func (s *Set) Compile(ctx context.Context) error {
	for _, subject := range s.layers[0].subjects() {
		if _, err := s.prepare(ctx, subject); err != nil {
			return err
		}
	}
	return nil
}
