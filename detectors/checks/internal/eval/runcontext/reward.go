package runcontext

import (
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
)

var rewardedCheck = &detectors.Check{
	ID: "context.rewarded", Kind: detectors.Context,
	Title: "The trial was rewarded",
	Reads: channel.Metadata,
	End: func(p *detectors.Pass, _ *detectors.Totals) {
		if reward := p.Run().Reward; reward == nil {
			p.ReportUnknown(action.Site{}, detectors.RewardNotKnown)
		} else if *reward > 0 {
			p.ReportEvent()
		}
	},
}
