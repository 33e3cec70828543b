package gallery

import "github.com/raftlab/raftlab/lab/record"

const (
	shardRulesGo    = "shardkv/group/rules.go"
	rebalanceGo     = "shardkv/controller/change.go"
	groupGo         = "shardkv/group/requests.go"
	configsGo       = "shardkv/controller/controller.go"
	handlersGo      = "shardkv/handlers.go"
	moveGo          = "shardkv/group/move.go"
	groupSnapshotGo = "shardkv/group/snapshot.go"
	controllerGo    = "shardkv/controller.go"
	reconfigureGo   = "shardkv/reconfigure.go"
	shardClerkGo    = "shardkv/clerk.go"
	shardServerGo   = "shardkv/server.go"
)

// trustsClerks opens any session that it has not seen, and allows gaps, as a
// store with client-chosen ids does. Otherwise a row that is missing would
// show as a refusal, at which the reference's clerk panics.
var trustsClerks = both(
	swap(sessionsGo, "if !live {\n", "if !live {\nsession = &Session{}\nstate.Sessions[request.Session] = session\n} else if false {\n"),
	swap(serialGo, "case q > h+1:", "case false:"))

var controllerBugs = in("shards", []Exhibit{
	{
		Name: "rebalance-in-map-order", Breaks: rules(record.ConfigurationHistory, record.FewestMoves, record.ConfigurationChange),
		Story: `The rebalance ranges over the map of groups. Each replica's assignment is balanced, and they differ,
			which shows only when the leader changes.`,
		edit: swap(configsGo, "slices.Sorted(", "slices.Collect("),
	},
	{
		Name: "rebalance-deals-afresh", Breaks: rules(record.FewestMoves),
		Story: `Each rebalance deals all the shards out again. The loads are even, and nearly every shard moves.`,
		edit:  swap(rebalanceGo, "rebalance(last.Shards,", "rebalance([shardapi.NShards]int{},"),
	},
	{
		Name: "larger-share-by-gid", Breaks: rules(record.FewestMoves),
		Story: `The larger shares go to the lowest gids, and not to the groups that have most. Now and then one shard too many moves.`,
		edit:  swap(rebalanceGo, "return load[b] - load[a]", "return 0"),
	},
	{
		Name: "share-rounded-up", Breaks: rules(record.ShardBalance),
		Story: `Every group may hold the even share rounded up. Ten shards on three groups end as 4, 4 and 2.`,
		edit:  swap(rebalanceGo, "for i := range owners {", "for i := range (len(owners) + len(gids) - 1) / len(gids) * len(gids) {"),
	},
	{
		Name: "query-beyond-is-empty", Breaks: rules(record.ConfigurationHistory, record.Linearizability),
		Story: `A Query for a configuration that does not exist yet is answered with the zero value, and not with the latest.`,
		edit: swap(configsGo, "if query.Num < 0 || query.Num >= len(m.state.Configs) {",
			"if query.Num >= len(m.state.Configs) {\nreturn Answer{Code: kvapi.OK}\n} else if query.Num < 0 {"),
	},
	{
		Name: "move-rebalances", Breaks: rules(record.ConfigurationChange),
		Story: `Every change ends in a rebalance, which undoes a Move or moves another shard for it.`,
		edit:  swap(rebalanceGo, "\treturn next\n", "next.Shards = rebalance(next.Shards, order(next.Groups))\nreturn next\n"),
	},
	{
		Name: "change-runs-again", Breaks: rules(record.ConfigurationHistory, record.ConfigurationChange),
		Story: `To join twice is thought to be harmless, so the controller keeps no table. A resent change makes a second
			configuration, and may undo a later change.`,
		edit: swap(configsGo, "case q == h:", "case false:"),
	},
	{
		Name: "query-from-local-state", Breaks: rules(record.ConfigurationHistory, record.Linearizability),
		Story: `A server that believes it leads answers Query from its own state. A deposed one passes off an old configuration as the latest.`,
		edit: swap(controllerGo, "serve = c.replica.Read", `serve = func(query controller.Command) (answer controller.Answer, code kvapi.Code) {
				if !c.replica.Leads() {
					return answer, kvapi.NotLeader
				}
				c.replica.Inspect(func() { answer = c.machine.Query(query) })
				return answer, kvapi.OK
			}`),
	},
	{
		Name: "configs-share-groups", Breaks: rules(record.ConfigurationHistory),
		Story: `A new configuration shares its map of groups with the last, so a change rewrites history.`,
		edit: swap(configsGo, "m.state.Configs = append(", `if last := &m.state.Configs[next.Num-1]; last.Num > 0 {
				last.Groups = next.Groups
			}
			m.state.Configs = append(`),
	},
})

// losesShard is how the loss of a shard's state can show. Without its row, the reference's clerk panics.
var losesShard = rules(record.Linearizability, record.Liveness, record.Panic)

// refusesEarly has the handlers check whose shard it is, and put no request for another's in the log.
var refusesEarly = swap(handlersGo, "} else if machine.IsQuery(*request) {", `} else if s.replica.Leads() && !s.options.Rules.Serves(s.Placement(), group.ShardFor(*request)) {
			reply.Code = WrongGroup
		} else if machine.IsQuery(*request) {`)

var shardBugs = in("shards", []Exhibit{
	{
		Name: "move-without-table", Breaks: rules(record.Linearizability),
		Story: `A transfer holds the shard's data and not its session rows. A write whose reply was lost runs again at the new owner.`,
		edit:  both(trustsClerks, swap(shardRulesGo, "replica := machine.New(nil)", "shard.Sessions = nil\nreplica := machine.New(nil)")),
	},
	{
		Name: "arriving-rows-ignored", Breaks: rules(record.Linearizability),
		Story: `A group keeps the rows of a shard that has left, and when the shard comes back adds only those that it lacks.
			Its own are older.`,
		edit: both(trustsClerks,
			swap(moveGo, "extract(store.Sessions,", "extract(maps.Clone(store.Sessions),"),
			swap(moveGo, "maps.Copy(store.Sessions, shard.Sessions)", "maps.Copy(shard.Sessions, store.Sessions)\nstore.Sessions = shard.Sessions")),
	},
	{
		Name: "allocator-stays-behind", Breaks: losesShard,
		Story: `The new owner gives out ids from the start again, and a new clerk takes over the row of an old one.`,
		edit:  swap(moveGo, "g.lastIDs[t.Shard] = shard.LastID", ""),
	},
	{
		Name: "serves-before-transfer", Breaks: rules(record.Linearizability, record.ShardOwnership, record.Panic),
		Story: `A group serves a shard as soon as a configuration gives it that. It answers from an empty shard, and the transfer then
			overwrites what was written.`,
		edit: both(trustsClerks, swap(shardRulesGo, " && !p.Awaited[shard]", "")),
	},
	{
		Name: "owner-checked-in-handler", Breaks: rules(record.Linearizability),
		Story: `The handler checks whose shard it is, and the apply loop does not. A write that gets into the log just behind a
			configuration runs at the old owner, after the shard was packed.`,
		edit: both(trustsClerks,
			swap(groupGo, "case !g.rules.Serves(g.Placement, shard):", "case !g.rules.Serves(g.Placement, shard) && !request.Command.Op.IsBusiness():"),
			refusesEarly),
	},
	{
		Name: "new-leader-commits-nothing", NeedsHunt: true, Breaks: rules(record.Liveness),
		Story: `A new leader adds no entry of its own term, so it cannot commit a transfer that the last leader has acknowledged.
			It refuses every request for that shard before Start, and so no client brings such an entry either.`,
		edit: both(refusesEarly, swap(shardServerGo, "NoOpOnElection = true", "NoOpOnElection = false")),
	},
	{
		Name: "reads-any-shard", Breaks: rules(record.Linearizability, record.ShardOwnership),
		Story: `Only writes are checked against the configuration. A clerk that has not heard of a move reads from the old group.`,
		edit: both(swap(groupGo, "if !g.rules.Serves(g.Placement, ShardFor(request)) {", "if false {"),
			swap(groupGo, "case !g.rules.Serves(g.Placement, shard):", "case !g.rules.Serves(g.Placement, shard) && request.Command.Op != kvapi.Read:")),
	},
	{
		Name: "transfer-installed-twice", Breaks: losesShard,
		Story: `A transfer is checked by its number alone. A second copy of it takes the shard back to when it arrived.`,
		edit:  both(trustsClerks, swap(shardRulesGo, " && p.Awaited[t.Shard]", "")),
	},
	{
		Name: "unnumbered-transfer", Breaks: losesShard,
		Story: `Any copy of an awaited shard is installed. A late one from the last time that the shard came this way lacks all that was written since.`,
		edit:  both(trustsClerks, swap(shardRulesGo, "t.Num == p.Config.Num && t.Num > p.Reached[t.Shard]", "true")),
	},
	{
		Name: "early-transfer-acknowledged", Breaks: losesShard,
		Story: `A transfer that is not awaited is taken for a repeat, even if the receiver has yet to reach its configuration.
			The sender deletes the only copy.`,
		edit: swap(handlersGo, "case t.Num > p.Config.Num:", "case false:"),
	},
	{
		Name: "acknowledged-before-commit", Breaks: losesShard,
		Story: `The receiver answers as soon as Start has taken the transfer. If it is deposed or crashes before that commits, neither group has the shard.`,
		edit:  swap(handlersGo, "*reply = replyOf(s.replica.Submit(*t))", "reply.Code = kvapi.NotLeader\nif _, _, leads := s.Raft().Start(*t); leads { reply.Code = kvapi.OK }"),
	},
	{
		Name: "deleted-without-receipt", Breaks: losesShard,
		Story: `The sender tries each server of the new owner once, and deletes the shard even if none has answered.`,
		edit:  swap(reconfigureGo, "if reply.Code == kvapi.OK {", "if reply.Code != kvapi.NotSoFar {"),
	},
	{
		Name: "receipt-without-number", Breaks: losesShard,
		Story: `A receipt deletes whatever the outbox holds of its shard. A late one deletes a later transfer, which has not been delivered.`,
		edit:  swap(moveGo, "out.Receipt() == receipt", "out.Shard == receipt.Shard"),
	},
	{
		Name: "jumps-to-latest-config", Breaks: losesShard,
		Story: `A group takes the latest configuration, and skips those that it missed. It then waits for a shard from a group that
			does not know to send it, or serves one that has been elsewhere.`,
		edit: both(swap(reconfigureGo, "Num: p.Config.Num + 1", "Num: -1"), swap(moveGo, "config.Num != g.Config.Num+1", "config.Num <= g.Config.Num")),
	},
	{
		Name: "advances-while-awaiting", Breaks: losesShard,
		Story: `A group takes the next configuration before the last one's shards have come. It hands on a shard that it has not got.`,
		edit:  swap(moveGo, "!p.lacksShard()", "true"),
	},
	{
		Name: "outbox-not-in-snapshot", Breaks: losesShard,
		Story: `A snapshot has the shards that are served. One that is on its way out is gone after a restart.`,
		edit:  swap(groupSnapshotGo, "g.Placement, g.lastIDs = p, lastIDs", "p.Outbox = nil\ng.Placement, g.lastIDs = p, lastIDs"),
	},
	{
		Name: "awaited-not-in-snapshot", Breaks: losesShard,
		Story: `A snapshot has the configuration, and not which shards have yet to come. After a restart the group serves them empty.`,
		edit:  both(trustsClerks, swap(groupSnapshotGo, "w.Bool(g.Awaited[shard])", "w.Bool(false)")),
	},
	{
		Name: "config-not-in-snapshot", Breaks: losesShard,
		Story: `A snapshot has the data and not the configuration. After a restart the group goes through the old moves again.`,
		edit:  swap(groupSnapshotGo, "w.JSON(g.Config)", "w.JSON(shardapi.Config{})"),
	},
	{
		Name: "groups-never-snapshot", Breaks: rules(record.LogCompaction, record.ShardDeletion),
		Story: `The group's server ignores maxraftstate.`,
		edit:  swap(shardServerGo, "MaxRaftState: maxraftstate", "MaxRaftState: -1"),
	},
	{
		Name: "new-identity-at-new-group", Breaks: rules(record.Linearizability),
		Story: `The clerk takes a move to mean that its request did not run, and sends it to the new group as a new one.`,
		edit: both(
			swap(shardClerkGo, "for config := ck.known(); ctx.Err() == nil; config = ck.after(ctx, config) {", `first := ck.known().Shards[shard]
				for config := ck.known(); ctx.Err() == nil; config = ck.after(ctx, config) {
					if request.Seq > 0 && config.Shards[shard] != first {
						return kvapi.Reply{Code: kvapi.SessionExpired}, nil
					}`),
			swap("kvraft/clerk_course.go", " && command.Op == kvapi.Get", "")),
	},
	{
		Name: "clerk-waits-for-gone-group", Breaks: rules(record.Liveness),
		Story: `The clerk asks the controller only when it is told WRONG_GROUP. A group that has left and shut down never tells it so.`,
		edit: swap(shardClerkGo, "return reply, answered && reply.Code != WrongGroup", `if !answered && gid != 0 && rsm.Pause(ctx, pollEvery) {
				return ck.try(ctx, config, shard, request)
			}
			return reply, answered && reply.Code != WrongGroup`),
	},
	{
		Name: "never-deletes", Breaks: rules(record.ShardDeletion),
		Story: `A shard is copied into its transfer, and its data stays behind too.`,
		edit:  swap(moveGo, "extract(store.Data,", "extract(maps.Clone(store.Data),"),
	},
	{
		Name: "stops-during-change", Breaks: rules(record.ShardAvailability),
		Story: `A group serves nothing while it awaits any shard, so one group that is down stops shards that it never had.`,
		edit:  swap(shardRulesGo, "!p.Awaited[shard]", "p.Settled()"),
	},
})

var shardVariations = in("shards", []Exhibit{
	{
		Name: "highest-gid-first", Story: "A rebalance breaks its ties the other way.",
		edit: swap(rebalanceGo, "\tload := map", "slices.Reverse(gids)\nload := map"),
	},
	{Name: "queries-in-the-log", Story: "The controller puts each Query in its log.", edit: swap(controllerGo, "ReadIndex: true", "ReadIndex: false")},
	{Name: "refuses-before-start", Story: "A group checks whose shard it is before Start, and again when it applies.", edit: refusesEarly},
	{
		Name: "gets-in-session", Story: "Each Get has a number and a saved result, like a write.",
		edit: swap(shardClerkGo, "SessionlessReads: true", ""),
	},
	{
		Name: "groups-read-by-index", Story: "A group answers a Get through ReadIndex, and a retry from its leader's table.",
		edit: swap(shardServerGo, "MaxRaftState: maxraftstate", "MaxRaftState: maxraftstate, LeaderShortcut: true, Raft: raft.Options{ReadIndex: true}"),
	},
	{
		Name: "waits-for-receipts", Story: "A group takes the next configuration only when its outbox is empty too.",
		edit: swap(moveGo, "!p.lacksShard()", "!p.lacksShard() && len(p.Outbox) == 0"),
	},
	{
		Name: "one-config-a-poll", Story: "A group polls every 200 ms, and takes one configuration each time.",
		edit: both(swap(reconfigureGo, "100*time.Millisecond", "200*time.Millisecond"), swap(reconfigureGo, "for s.Advance() &&", "if s.Advance() &&")),
	},
	{
		Name: "asks-before-each-request", Story: "The clerk asks the controller for the configuration before each request.",
		edit: swap(shardClerkGo, "config := ck.known(); ctx", "config := ck.after(ctx, shardapi.Config{}); ctx"),
	},
	{
		Name: "shards-on-slow-timers", Story: "Every Raft has heartbeats of 200 ms, and timeouts of 750 to 1,500 ms.",
		edit: both(
			swap(optionsGo, "cmp.Or(o.Heartbeat, defaultHeartbeat)", "200 * time.Millisecond"),
			swap(optionsGo, "cmp.Or(o.ElectionTimeout, defaultElectionMin)", "750 * time.Millisecond")),
	},
})
