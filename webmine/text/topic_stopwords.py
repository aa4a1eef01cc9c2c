"""Words that say nothing about what a text is about."""

_ENGLISH = """
a about above according across actually after afterwards again against ago al all almost alone along already
also although always am among amongst an and another any anybody anyhow anyone anything anyway anywhere are
aren't around as at away back be became because become becomes becoming been before beforehand behind being
below beside besides between beyond both but by came can can't cannot come comes could couldn't did didn't do
does doesn't doing don't done down due during each eg eight either else elsewhere enough etc even ever every
everybody everyone everything everywhere except few first five for former formerly four from further get gets
getting give given gives go goes going gone got had hadn't has hasn't have haven't having he he'd he'll hence
her here hereafter hereby herein hereinafter hers herself him himself his how however i i'd i'll i'm i've ie
if ii iii in indeed instead into is isn't it it'll its itself iv just last later latter least less let like
made make makes many may maybe me meanwhile might mine more moreover most mostly mr mrs ms much must my myself
namely neither never nevertheless next nine no nobody none nor not nothing now nowhere of off often oh on once
one only onto or other others otherwise ought our ours ourselves out over own per perhaps please put quite
rather really said same say saying says see seem seemed seeming seems seven several shall she she'd she'll
should shouldn't since six so some somebody somehow someone something sometimes somewhere still such take ten
than that the their theirs them themselves then thence there thereafter thereby therefore therein thereof
thereupon these they they'd they'll they're they've third this those though three through throughout thus to
together told too toward towards two under unless until up upon us very via was wasn't we we'd we'll we're
we've well went were weren't what whatever when whence whenever where whereas whereby wherein wherever whether
which while who whoever whole whom whose why will with within without won't would wouldn't yes yet you you'd
you'll you're you've your yours yourself yourselves
"""
# Other languages leave out the words that mean something in English, such as "war", "son" and "door".
_GERMAN = """
aber alle als auch auf aus bei beim bis da damit dann das dass dem den denn der des die diese diesem diesen
dieser dieses doch du durch ein eine einem einen einer eines er es für gegen gibt habe haben hatte hier ich
ihr ihre im immer ist kann kein keine können mehr mich mir muss nach nicht noch nun nur ob oder ohne schon
sehr sein seine sich sie sind über um und uns unter vom von vor waren weil wenn werden wie wieder wir wird
wurde wurden zu zum zur zwischen
"""
_FRENCH = """
ainsi après au aussi aux avait avec avoir ce cela ces cette comme dans de depuis donc dont elle elles en entre
est et étaient était été être fait il ils je la le les leur leurs lui mais même ne nous ont ou où pas peut
pour qu que qui sa sans se ses sont sous sur tous tout très un une vous
"""
_SPANISH_AND_PORTUGUESE = """
ao aos como con cuando del desde donde dos el ela ele ella em esa ese esta está este esto foi fue ha hasta las
lo los más muy na não nas nos os para pela pelo pero por porque são ser seu sobre sua su sus también também
tem tiene todo todos uma una uno ya
"""
_ITALIAN_AND_DUTCH = """
aan alla anche bij che dal dat degli dei della delle deze di dit een gli heeft het hij ik maar naar nel nella
niet om ook op più questo sono te uit voor werd worden wordt zijn
"""
_RUSSIAN = """
бы был была были было быть во вот все вы да для до его ее если есть еще же за из или их как ко когда который
которые мы на не нет но об он она они от по при со так также то только уже чем что это этот
"""
_HINDI = "और इस एक कर का कि किया की के को गया था थी थे ने पर भी में यह लिए से ही है हैं हो"
_WEB = "com htm html http https org www"

TOPIC_STOP_WORDS = frozenset(
    " ".join(
        [_ENGLISH, _GERMAN, _FRENCH, _SPANISH_AND_PORTUGUESE, _ITALIAN_AND_DUTCH, _RUSSIAN, _HINDI, _WEB]
    ).split()
)

_VAGUE = """
anr appropriate asked based called chapter day dr ensure good include including introduction know look need
little new ors people re rs smt thanks thing things think time try use used uses using vs want way writes
wrote year years
"""
VAGUE_WORDS = frozenset(_VAGUE.split())
"""Words that help to group texts, by their style, but make poor names for the groups."""
