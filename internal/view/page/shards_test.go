package page_test

import (
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
)

func TestLanesAreGroupedAndAStripShowsWhoServes(t *testing.T) {
	p := open(t, saved(t, lesson(t, "two-owners")), "line=23&view=diagram", phone)
	assert.Equal(t, "8 g1+g2", p.text("#shards .contested"))
	assert.Equal(t, "3", p.eval(`document.querySelectorAll("#diagram .band").length`))
	assert.False(t, p.scrollsSideways())
	p.press(kb.End)
	assert.Equal(t, "0 g1|1 g1|2 g1|3 g1|4 g1|5 g2|6 g2|7 g2|8 g1|9 g2", p.text("#shards li"))
}
