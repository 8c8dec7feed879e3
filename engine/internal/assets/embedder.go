package assets

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/engine/internal/assets/words"
	"github.com/universal-agent-harness/uah/plugins/secrets"
)

// embedder turns texts into unit vectors that are near when the texts mean alike.
type embedder interface {
	// model tells this embedder's vectors from any other's.
	model() string
	embed(ctx context.Context, texts []string) ([][]float32, error)
}

// wordVectors needs no server: a text means the sum of its words, the rare ones counting most.
type wordVectors struct{}

func (wordVectors) model() string { return "built-in word vectors" }

func (wordVectors) embed(_ context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		sum := make([]float32, words.Dimensions)
		for _, word := range terms(text) {
			weight := float32(words.Rarity(word))
			for d, x := range words.Vector(word) {
				sum[d] += weight * x
			}
		}
		vectors[i] = words.Unit(sum)
	}
	return vectors, nil
}

const (
	endpointTimeout = 20 * time.Second
	maxReplySize    = 64 << 20
)

// endpoint is a server that speaks OpenAI's embeddings API.
type endpoint struct{ url, name string }

func (e endpoint) model() string { return e.name }

func (e endpoint) embed(ctx context.Context, texts []string) ([][]float32, error) {
	input := make([]string, len(texts))
	for i, text := range texts {
		input[i], _ = secrets.Redact(text)
	}
	var reply struct {
		Data []struct {
			Index     int
			Embedding []float32
		}
	}
	if err := e.post(ctx, map[string]any{"model": e.name, "input": input, "encoding_format": "float"}, &reply); err != nil {
		return nil, err
	}
	vectors := make([][]float32, len(texts))
	for _, item := range reply.Data {
		if item.Index >= 0 && item.Index < len(vectors) {
			vectors[item.Index] = words.Unit(item.Embedding)
		}
	}
	for _, vector := range vectors {
		if len(vector) == 0 || len(vector) != len(vectors[0]) {
			return nil, errors.New("its reply lacks an embedding for some text")
		}
	}
	return vectors, nil
}

func (e endpoint) post(ctx context.Context, body, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, endpointTimeout)
	defer cancel()
	encoded, _ := json.Marshal(body) // only strings
	url := strings.TrimSuffix(strings.TrimRight(e.url, "/"), "/embeddings") + "/embeddings"
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	// The variable's name is fixed, or a cloned profile could send any of the user's secrets anywhere.
	if key := os.Getenv("UAH_EMBEDDINGS_KEY"); key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("it answered %s", response.Status)
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, maxReplySize)).Decode(reply); err != nil {
		return fmt.Errorf("read its reply: %w", err)
	}
	return nil
}
