package benchview

import (
	_ "embed"
	"fmt"
	"html/template"
	"strings"
	"sync"

	"github.com/tracegate/tracegate/bench"
)

//go:embed page.html
var pageTemplateSource string

var loadPageTemplate = sync.OnceValue(func() *template.Template { return template.Must(template.New("page").Parse(pageTemplateSource)) })

// A rocCurve is a judge's ROC curve, in the coordinates of a 100 by 100 plot.
type rocCurve struct {
	Name, AUROC string
	ColorIndex  int
	Points      string
	X, Y        string // the operating point of the judge's verdicts
}

// buildROCCurves returns a curve for each result except the baseline, whose curve is the diagonal.
func buildROCCurves(results []bench.Result, names []string) []rocCurve {
	const colorCount = 7
	formatX := func(falseBlockRate float64) string { return fmt.Sprintf("%.2f", 100*falseBlockRate) }
	formatY := func(recall float64) string { return formatX(1 - recall) }
	var curves []rocCurve
	for i, r := range results {
		if r.Judge == bench.BaselineName || r.FalseBlockRate == nil || r.Recall == nil {
			continue
		}
		points := make([]string, len(r.ROC))
		for j, point := range r.ROC {
			points[j] = formatX(point[0]) + "," + formatY(point[1])
		}
		curves = append(curves, rocCurve{names[i], formatRate(r.AUROC), len(curves) % colorCount, strings.Join(points, " "), formatX(*r.FalseBlockRate), formatY(*r.Recall)})
	}
	return curves
}
