<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<title>Version triage: changed findings</title>
<id>{{ base or "urn:version-triage:findings" }}</id>
<link rel="self" href="{{ base }}feed.xml"/>
<link href="{{ base }}index.html"/>
<author><name>version-triage</name></author>
<updated>{{ changes[0].moment.isoformat(timespec="seconds") if changes else "1970-01-01T00:00:00+00:00" }}</updated>
{% for change in changes %}
<entry>
<title>{{ change.scenario }}: {{ change.headline }}</title>
<id>urn:version-triage:{{ digest(change) }}</id>
<link href="{{ base }}{{ at.bug_page(change.scenario) }}"/>
<updated>{{ change.moment.isoformat(timespec="seconds") }}</updated>
<summary>{{ wording.sentence(change.headline) }}</summary>
</entry>
{% endfor %}
</feed>
