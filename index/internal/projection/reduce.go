package projection

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"

	"github.com/espalier/espalier/internal/kernel"
)

// moments returns the mean of x x^T over at most limit items, less their mean if
// there is one. The product is the kernels', which are ten times as fast as gonum's.
func moments(sample []Item, mean []float32, limit int) []float32 {
	n, d := min(len(sample), limit), len(sample[0].Features)
	columns := make([]float32, d*n)
	for i := range n {
		for j, x := range sample[i*len(sample)/n].Features {
			if mean != nil {
				x -= mean[j]
			}
			columns[j*n+i] = x / float32(math.Sqrt(float64(n)))
		}
	}
	return product(columns, columns, n)
}

// product returns each row of a times each row of b.
func product(a, b []float32, cols int) []float32 {
	var block kernel.Block
	blockOf(&block, b, cols, cols)
	out := make([]float32, len(a)/cols*(len(b)/cols))
	block.Product(out, a)
	return out
}

// leading returns orthonormal rows that span about the leading eigenvectors of a
// symmetric matrix, by subspace iteration. Apply multiplies rows by the matrix.
func leading(rows, cols, iterations int, apply func(basis []float32) []float32) []float32 {
	rng := rand.New(rand.NewPCG(1, 1))
	basis := make([]float32, rows*cols)
	for range iterations + 1 {
		for i := range rows {
			row := basis[i*cols:][:cols]
			// Where the data runs out of directions, random ones fill the basis.
			for scaleTo(row, 1); !orthogonalise(row, basis[:i*cols]); scaleTo(row, 1) {
				for j := range row {
					row[j] = float32(rng.NormFloat64())
				}
			}
		}
		iterations--
		if iterations >= 0 {
			basis = apply(basis)
		}
	}
	return basis
}

func addScaled(dst, x []float32, scale float32) {
	blas32.Implementation().Saxpy(len(dst), scale, x, 1, dst, 1)
}

// orthogonalise is a step of Gram-Schmidt, made twice for accuracy.
func orthogonalise(row, earlier []float32) bool {
	for range 2 {
		for other := range slices.Chunk(earlier, len(row)) {
			addScaled(row, other, -kernel.Dot(row, other))
		}
	}
	return kernel.Dot(row, row) > 1e-10 && scaleTo(row, 1)
}

// reduce returns the orthonormal directions that keep most of the sample's lengths.
func reduce(sample []Item, dims int) []float32 {
	d := len(sample[0].Features)
	second := moments(sample, nil, 4096)
	return leading(dims, d, 2, func(basis []float32) []float32 { return product(basis, second, d) })
}

// whiten returns the sample's mean and its principal components, each divided
// by the fourth root of its variance.
func whiten(sample []Item, dims int) (mean, components []float32) {
	d, wide := len(sample[0].Features), dims+24
	mean = make([]float32, d)
	for i, it := range sample {
		kernel.Blend(mean, it.Features, 1/float32(i+1))
	}
	covariance := moments(sample, mean, 8192)
	basis := leading(wide, d, 3, func(basis []float32) []float32 { return product(basis, covariance, d) })
	small := mat.NewSymDense(wide, nil)
	for i, x := range product(product(basis, covariance, d), basis, d) {
		small.SetSym(i/wide, i%wide, float64(x))
	}
	var eigen mat.EigenSym
	var vectors mat.Dense
	if !eigen.Factorize(small, true) {
		return mean, basis[:dims*d]
	}
	eigen.VectorsTo(&vectors)
	variances := eigen.Values(nil) // ascending
	components = make([]float32, dims*d)
	for c := range dims {
		scale := math.Pow(max(variances[wide-1-c], 0)+1e-3*variances[wide-1]+1e-6, -0.25)
		for i := range wide {
			addScaled(components[c*d:][:d], basis[i*d:], float32(scale*vectors.At(i, wide-1-c)))
		}
	}
	return mean, components
}
