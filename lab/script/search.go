package script

import (
	"slices"
	"strconv"
	"strings"
)

// SearchStep is a step that only a script "with search" has. It is coarser than a
// move, and may wait for something, so that it means the same on anyone's code.
// One that cannot apply does nothing.
type SearchStep struct {
	Verb Verb
	// Which of these are set depends on the verb's form.
	Server, Other, Client string
	How, What, With       string
	Count, Of             int
}

// Verb is the words that begin a [SearchStep].
type Verb string

// The verbs. The table below says what each does.
const (
	Level       Verb = "level"
	Settle      Verb = "settle"
	Survive     Verb = "survive without"
	Swap        Verb = "swap companions"
	WaitFor     Verb = "wait for"
	Work        Verb = "work for"
	Schedule    Verb = "schedule"
	Stand       Verb = "elect"
	Exchange    Verb = "exchange"
	DeliverHeld Verb = "deliver held"
	ResendTo    Verb = "resend to"
	ResumeAll   Verb = "resume all"
	Fill        Verb = "fill"
	Need        Verb = "need"
	Load        Verb = "load"
	Preempt     Verb = "preempt"
	Ambush      Verb = "ambush"
	Park        Verb = "park"
	Silence     Verb = "silence for"
	Turn        Verb = "turn to group"
	Start       Verb = "start"
	Callers     Verb = "callers at"
	Begin       Verb = "begin"
	Cancel      Verb = "cancel"
	Finish      Verb = "finish"
	Route       Verb = "route"
	Disturb     Verb = "disturb"
	ReadAt      Verb = "read at"
	Crowd       Verb = "crowd"
	Replace     Verb = "replace"
	UseKey      Verb = "use key"
	Offer       Verb = "offer"
	Acquire     Verb = "acquire"
	Unlock      Verb = "let go"
	Ask         Verb = "ask"
	ChangeAt    Verb = "change at"
)

// ShortRun is the most that a count may be.
const ShortRun = 24

// All stands for every server, where a form has SERVERS.
const All = "all"

// form is how a verb goes on. In its words, SERVER or SERVERS, OTHER, CLIENT, COUNT and OF stand
// for those fields. The choices, such as "x|y", stand for How, What and With, in that order.
type form struct {
	verb         Verb
	words, about string
}

const operation = "append|again|put|same|empty|get"

var forms = []form{
	{Level, "", "the faults end, and all logs must become the same; the leader is a from now on"},
	{Settle, "", "the faults end, and a leader must be elected; it is a from now on"},
	{Survive, "SERVER", "the other servers, on a sound network, must make progress"},
	{Swap, "", "a and c exchange their companions, from the next cut on"},
	{WaitFor, "term|leader|commit", "wait a short while for a new one"},
	{Work, "COUNT messages", "give work to whoever can take it, until so many messages have arrived"},
	{Schedule, "plain|varied|jostled|pausing", "how often goroutines give way to each other from now on"},
	{Stand, "SERVER with OTHER", "these two are left alone, and the first asks for votes a few times"},
	{Exchange, "COUNT", "so many times, what is held travels on; then wait until more is held"},
	{DeliverHeld, "in-order|reversed|together", "stop holding and losing messages, and deliver those that are held"},
	{ResendTo, "SERVER first|all|reversed|1|2|3|5|8", "old requests arrive again; a number is the one that is so far back"},
	{ResumeAll, "", "every paused server goes on"},
	{Fill, "", "give work until a snapshot is due"},
	{Need, "SERVER leads|one-term-behind", "if that is not so, the episode is tried again, and at last the run says that it did not come off"},
	{Turn, "COUNT", "where there are several groups, a, b and c are this one's servers from now on"},
	{Silence, "45s|5m", "all servers stand still for so long, while their clocks run on"},

	// These last until the faults end.
	{Load, "none|light|heavy", "new work keeps coming while the next steps wait"},
	{Preempt, "SERVERS at place COUNT of OF until message|commit|term|snapshot|later", "goroutines are held back at some of the places where they have no lock"},
	{Ambush, "SERVERS at each|first|second|third|fourth call|answer|role|lead|apply|snapshot|install|hold with restart|isolate|pause|outrun|overtake|nothing", "strike just as a server does something new"},
	{Park, "SERVER", "the server is cut off and paused; at the next ambush it wakes, and meets only the victim"},

	// These are for a bare Raft.
	{Start, "COUNT at SERVER", "call Start so many times"},
	{Callers, "SERVER", "for a while, several goroutines call Start at moments of their own"},

	// These are for a service. Its clients are p and q, and they use one key.
	{Begin, "CLIENT " + operation, "the client begins this operation; again repeats the last write, and same puts the value that is there"},
	{Cancel, "CLIENT " + operation, "the client begins this operation, and gives up on it soon"},
	{Finish, "CLIENT", "the client gets a while to have its answer"},
	{Route, "CLIENT to SERVER", "the client's requests reach only this server"},
	{Disturb, "CLIENT requests-lost|requests-held|replies-lost|none", "what happens to the client's messages from now on"},
	{ReadAt, "SERVER", "the server is elected if it can be, and q reads from it"},
	{Crowd, "", "many new clients write, one after another"},
	{Replace, "CLIENT", "a new client takes this one's place"},

	// These are for the further labs.
	{UseKey, "COUNT", "p and q use this key from now on; in a sharded store it is in the shard with this number"},
	{Offer, "reads|writes|changes|anything", "what a load consists of, until the next level"},
	{Acquire, "CLIENT", "the client calls Acquire"},
	{Unlock, "CLIENT", "the client calls Release, if it holds the lock"},
	{Ask, "CLIENT to join|leave|toggle|move|query COUNT", "a call of the controller, about the group, shard or configuration with this number"},
	{ChangeAt, "SERVER to promote|demote|remove|swap|keep OTHER", "call ProposeMembers on the first server, whether it leads or not"},
}

// alsoInASearch is the other actions that a search may have, beside the moves.
var alsoInASearch = []string{"isolate", "wait", "expect"}

func (v Verb) form() form {
	return forms[slices.IndexFunc(forms, func(f form) bool { return f.verb == v })]
}

func searchVerbs() (verbs []string) {
	for _, f := range forms {
		verbs = append(verbs, strings.Fields(string(f.verb))[0])
	}
	return verbs
}

// searchForm returns the form that the line begins like, or nil.
func (p *parser) searchForm() *form {
	beginning := p.Peek(0) + " " + p.Peek(1) + " " + p.Peek(2) + " "
	i := slices.IndexFunc(forms, func(f form) bool { return strings.HasPrefix(beginning, string(f.verb)+" ") })
	if i < 0 {
		return nil
	}
	return &forms[i]
}

func (f *form) read(p *parser) Step {
	s := SearchStep{Verb: f.verb}
	chosen := []*string{&s.How, &s.What, &s.With}
	for word := range strings.FieldsSeq(string(f.verb) + " " + f.words) {
		switch choices := strings.Split(word, "|"); {
		case word == "SERVER":
			s.Server = p.server()
		case word == "SERVERS":
			s.Server = p.OneOf("node", append(p.servers(), All)...)
		case word == "OTHER":
			s.Other = p.server()
		case word == "CLIENT":
			s.Client = p.OneOf("client", "p", "q")
		case word == "COUNT":
			s.Count = int(p.Int("count", 0, ShortRun))
		case word == "OF":
			s.Of = int(p.Int("count", int64(s.Count)+1, ShortRun))
		case len(choices) > 1:
			*chosen[0], chosen = p.OneOf("word", choices...), chosen[1:]
		default:
			p.OneOf("word", word)
		}
	}
	return s
}

func (s SearchStep) String() string {
	fields := map[string]string{
		"SERVER": s.Server, "SERVERS": s.Server, "OTHER": s.Other, "CLIENT": s.Client, "COUNT": strconv.Itoa(s.Count), "OF": strconv.Itoa(s.Of),
	}
	chosen := []string{s.How, s.What, s.With}
	line := strings.Fields(s.Verb.form().words)
	for i, word := range line {
		if field, isField := fields[word]; isField {
			line[i] = field
		} else if strings.Contains(word, "|") {
			line[i], chosen = chosen[0], chosen[1:]
		}
	}
	return spaced(string(s.Verb), spaced(line...))
}
