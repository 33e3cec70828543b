package fault

// Cast returns a move with servers in the place of its roles. Each name becomes
// what one gives for it. In a partition or a cut it becomes what side gives,
// which may be several servers that stay together.
func Cast(move Move, one func(name string) string, side func(name string) []string) Move {
	each := func(names []string) (cast []string) {
		for _, name := range names {
			cast = append(cast, one(name))
		}
		return cast
	}
	sides := func(names []string) (cast []string) {
		for _, name := range names {
			cast = append(cast, side(name)...)
		}
		return cast
	}
	selector := func(s Selector) Selector { return Selector{s.Kind, each(s.From), each(s.To), s.AboveTerm} }

	switch m := move.(type) {
	case Partition:
		var groups [][]string
		for _, group := range m.Groups {
			groups = append(groups, sides(group))
		}
		return Partition{groups}
	case Cut:
		return Cut{sides(m.From), sides(m.To), m.BothWays}
	case MendLinks:
		return MendLinks{Cast(m.Cut, one, side).(Cut)}
	case Intercept:
		return Intercept{m.Fate, m.Count, selector(m.Selector)}
	case Stop:
		return Stop{Cast(m.Intercept, one, side).(Intercept)}
	case Forward:
		return Forward{selector(m.Selector)}
	case Release:
		return Release{selector(m.Selector)}
	case Remember:
		return Remember{selector(m.Selector)}
	case Chance:
		return Chance{each(m.From), each(m.To), m.Faults}
	case Crash:
		return Crash{each(m.Names)}
	case Restart:
		return Restart{each(m.Names)}
	case CrashAt:
		return CrashAt{one(m.Server), m.Point, m.Skip}
	case Freeze:
		return Freeze{one(m.Server)}
	case Pause:
		return Pause{one(m.Server)}
	case Resume:
		return Resume{one(m.Server)}
	case ClockRate:
		return ClockRate{one(m.Server), m.Rate}
	case DamageDisk:
		return DamageDisk{one(m.Server), m.Damage}
	case SlowApplies:
		return SlowApplies{one(m.Server), m.Pause}
	case SkipSnapshot:
		return SkipSnapshot{one(m.Server)}
	case ChangeMembers:
		return ChangeMembers{each(m.Voters), each(m.Learners), one(m.At)}
	case Transfer:
		return Transfer{one(m.To), one(m.At)}
	}
	return move
}
