"""Whether a few English words say that a version works, fails, or was only heard of."""

import re

from triage.intake.stated import Verdict


def _any(words: str) -> re.Pattern[str]:
    choices = "|".join(words.split()).replace("~", " ").replace("NOT", r"\w+n[’']t")
    return re.compile(rf"(?<![\w.\\-])(?:{choices})(?![\w\\-])", re.IGNORECASE)


# In these lists `~` stands for a space, and `NOT` for any contraction with it.
_NEGATION = _any(r"not no never without NOT dont doesnt didnt cant cannot unable none nothing stop\w* non")
_CURE = _any(r"""
    fix(?:e[sd]|ing)?(?!~in\b) (?:re)?solv(?:e[sd]?|ing)(?!~(?:\w+~)?to\b)
    (?<!please~)(?<!any~)(?<!for~)(?<!the~)(?<!your~)help(?:s|ed)?
    sort(?:s|ed)~(?:it|that|this|things) cure[sd]? work-?arounds?
    works?~around solution restore[sd] avoid\w* unblock\w*
    (?<!interpreter~)(?<!process~)(?<!kernel~)(?<!window~)(?<!just~)(?<!simply~)(?:go\w*|went)~away
    (?:it|this|that|\w*errors?|problems?|issues?|warnings?|crash|bug)(?:[’']s)?~(?:\w+~){0,2}(?:disappear\w*|vanish\w*|gone)
    (?:did|does)~the~(?:trick|job) (?:going|green|working|works|runs?|passe[sd])~again back~to~normal
    br(?:ings?|ought)~(?:\w+~){1,3}back
""")
_GOOD = _any(r"""
    work(?:s|ed|ing)? fine ok(?:ay)? good pass(?:e[sd]|ing)? succeed\w* success(?:ful)? green
    normal(?:ly(?!~(?:on|us|run)))? behave[sd]?
    successfully(?!~\w+(?:ed|~up)\b) correct(?:ly)? properly perfectly smoothly cleanly happ(?:y|ily) unaffected
    as~(?:expected|it~(?:should|d(?:oes|id))|intended|before) well(?<!as~well) (?:goes|went|runs|ran|gets?|got)~through
    (?:never|not|NOT)~(?:saw|see|seen|got|get|had)(?=~(?:it~|this~|that~)?(?:with|on|in|under)\b)
    to~(?:the~end|completion) (?:all|the)~right ✅ ✔️? ✓ 👍 🟢 :white_check_mark:
""")
_BAD = _any(r"""
    fail\w* broken? break\w* crash\w* \w*errors? \w*exceptions? bug(?:s|gy)? issues? problems? trouble complain\w*
    happen\w* occur\w* reproduc\w+ repro affect\w+ hang\w* regress\w+ wrong incorrect\w* bad red throw\w* rais\w+
    (?:interpreter|process|kernel|window)~(?:\w+~)?(?:go\w*|went)~away
    segfaults? warnings? appear\w* present the~case introduced dies? died (?:blow|blew)s?~up traceback ❌ ✗ ✘ 🔴 :x:
""")
_UNCHANGED = _any(r"""
    (?:same|identical)~(?:\w+~)?(?:\w*error|problem|issue|result|thing|behaviou?r|outcome|failure|traceback|story|crash)s?
    (?:is|was|get|got|does|did|exactly|just)~the~same persist\w* remain\w* in~vain nothing~chang\w+
    ^same(?!~(?:code|script|machine|data|file|input|env\w*|setup|test|call|model|query))
    no~(?:luck|avail|joy|success|difference|change|effect|better|help) without~(?:any~)?(?:luck|success)
    (?:chang|help)\w*~nothing(?!~else) (?:not|NOT)~(?:make~\w+~difference|chang\w+) neither nor either~?$
    still~(?:there|no|not|NOT)
    also~(?:\w+~)?(?:fail|happen|occur|reproduc|broke|affect|crash)\w* (?:same~way|identically|just~as~bad\w*)
""")
_HEARSAY = _any(r"""
    requires? required needs? asks?~for (?:fixed|added|deprecated|removed|supported|available)~(?:in|since)
    supposed should(?!\W*$) please would(?!~(?:just|not|always)) might will(?!~not) (?:can|could)~you suggest\w*
    recommend\w* claims?
    (?<![\d_]~)(?<!\d~now~)(?<!it~)(?<!pip~)(?<!list~)(?<!show~)(?<!freeze~)sa(?:id|ys)(?!\W*$)
    advi[sc]\w+ according~to changelog release~notes e\.g (?:not|NOT|never)~(?:yet~)?(?:tried|tested|checked)
    (?:can[’']?t|cannot|unable~to)~(?:upgrade|downgrade|move|go~back) in~case hop(?:e[sd]?|ing) to~see~(?:if|whether)
    know~(?:if|whether) not~sure wonder\w* similar~(?:bug|issue|report|problem)
    plan(?:s|ning)? want(?:ed)?~to intend\w*~to (?:is|was|were)~(?:about|for|filed|reported) tutorial blog course~uses
    (?:not|NOT)~(?:been~able|had~(?:time|a~chance))
    (?:trained|saved|compiled|built|written|pickled|seriali[sz]ed|created|exported|generated)~(?:with|for|against)
    (?:manual|docs|documentation|tutorial)~(?:for|of)
""")
# These have the words of an outcome, and tell of none.
_NO_OUTCOME = _any(r"""
    (?:great|good|hard|nice|awesome|your|the|at|my)~work good~(?:morning|evening|day) (?:get|for)~the~fix
    I~was~wrong my~bad
    work(?:s|ed)(?:~fine)?~on~(?:the~|an?~)?[CG]PU
""")
_HAS = _any(r"""
    (?:I|we)(?:[’']m|[’']re|[’']ve|~am|~are)?~(?:\w+ly~|back~)?(?:on|use|using|have(?!~\w+ed\b)|run|running)
    (?:pip|uv|poetry|conda|resolver)~(?:gave|gives|picked|picks|chose|installed|installs|resolved|pulled) ended~up
    now current(?:ly)? my~(?:setup|version\w*|env\w*) mine both since starting after new first today\w*
""")
_EARLIER = _any(
    r"previous(?:ly)? prior before used~to earlier formerly old(?:er)? until last~(?:week|month|time)"
)
_REGRESSION = _any(r"""
    broke broken~(?:since|after|by) regress\w+ no~longer any~?more stopped stops~\w+ing used~to worked
    went~red last~green
    (?:was|were|ran)~(?:\w+~)?(?:fine|ok|working|green|passing) ran~to
    before(?=\W*$|[.,;]|~(?:th[ai]|I|we|but)) previously
    (?:started|began)~(?:\w+ing|to|after|when)
    (?:after|since)~(?:\S+~){0,4}(?:upgrad|updat|bump|refresh|rebuil|re-?lock|re-?install|redeploy|merg)\w*
    (?!install|download|up[dg])(?:\w+ed|ran)~(?:fine|happily|without~(?:\w+~)?(?:trouble|error|problem|issue)s?)
    revert\w* roll\w*~?back (?:only|one)~(?:\w+~)?(?:change|difference)
""")
_NEVER_WORKED = _any(
    r"n?ever~(?:\w+~)?worked (?:if|whether)~(?:\w+~){1,3}(?:worked|regression) not~a~regression"
)
_UNTIL_THEN = _any(r"(?:before|until|prior~to)~(?:that|then|this) previously beforehand used~to")
_IN_USE = re.compile(
    r"\b(currently|(I|we)([’']m|[’']re| am| are)? (now |still |\w+ly )?(on|use|using|have|run|running)|^running"
    r"|(my|our|installed) version is|(traceback|output|log)( \w+)? is from) ([\w.-]+[ =]+){0,2}$",
    re.IGNORECASE,
)
_AT_PRESENT = re.compile(
    r"(?:\W{1,6}[a-z]{2,8})??\W{1,8}(at the moment|right now|currently|(my )?current\b|(now )?installed( now|\))|in use"
    r"|((which |this |that )?is )?(what|which|the one) (I|we)([’']m|[’']re| am| are)? (now )?(on|us(e|ing)|have|run))"
)
DOWNGRADE = _any(r"downgrad\w+ revert\w* roll\w*~?back back~to pin(?:ned|ning)")
UPGRADE = _any(r"upgrad\w+ updat\w+ bump\w* mov(?:e|ed|ing) switch\w* migrat\w+ went going")
TRIAL = _any(r"tr(?:y|ied|ying) tested attempted")


def _is_negated(words: str, found: re.Match[str]) -> bool:
    own_clause = re.split(r"[,;] (?=the |it |I )", words[max(found.start() - 60, 0) : found.start()])[-1]
    return bool(_NEGATION.search(" ".join(own_clause.split()[-4:])))


def is_bare_denial(words: str) -> bool:
    """As in "but not on 1.2" and "1.2 does not": the opposite of what went before."""
    return bool(
        re.search(
            r"^\W*(not|only (with|on|in|since))\b|(?:\bnot|n[’']t)(?: (?:have|show|do) (?:it|this|that))?\W*$",
            words,
            re.IGNORECASE,
        )
    )


def outcome(words: str) -> Verdict:
    """What came of running it."""
    words = _NO_OUTCOME.sub("", words)
    cure = _CURE.search(words)
    good = [not _is_negated(words, found) for found in _GOOD.finditer(words)]
    bad = [_is_negated(words, found) for found in _BAD.finditer(words)]
    is_still_bad = not all(good + bad) and re.search(r"\bstill\b", words, re.IGNORECASE)
    if is_still_bad or (
        _UNCHANGED.search(words.rstrip(".! ")) and not (good and all(good + bad) and "still" in words)
    ):
        return Verdict.IN_VAIN
    if cure:
        return Verdict.IN_VAIN if _is_negated(words, cure) else Verdict.GOOD
    if signs := good + bad:
        return Verdict.GOOD if all(signs) else Verdict.HAS
    return Verdict.NONE


def verdict_of(words: str) -> Verdict:
    if _HEARSAY.search(words):
        return Verdict.HEARSAY
    if (result := outcome(words)) is not Verdict.NONE:
        return result
    if _EARLIER.search(words):
        return Verdict.EARLIER
    return Verdict.NONE


def is_cure(words: str) -> bool:
    return bool(_CURE.search(words) or DOWNGRADE.search(words))


def is_current_one(before: str, after: str) -> bool:
    """Whether the words around a version say that it is the one in use."""
    return bool(_IN_USE.search(before) or _AT_PRESENT.match(after))


def tells_of_regression(words: str) -> bool:
    return bool(_REGRESSION.search(words)) and not _NEVER_WORKED.search(words)


def worked_before(words: str) -> bool:
    """As in "before that it was fine", which is said of the time before the version that was just named."""
    return bool(_UNTIL_THEN.search(words)) and outcome(words) is Verdict.GOOD


def is_own(words: str) -> bool:
    """Whether the writer speaks of what they have now."""
    return bool(_HAS.search(words))


def without_verdict(label: str) -> str:
    for words in (_GOOD, _BAD, _EARLIER, _NEGATION):
        label = words.sub(" ", label)
    return label
