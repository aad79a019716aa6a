<?xml version="1.0" encoding="utf-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>{{ web.name[:16] }}</ShortName>
  <Description>Search with {{ web.name }}</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Image>{{ url_for('pages.logo', _external=true) if web.logo else url_for('static', filename='icon.svg', _external=true) }}</Image>
  <Url type="text/html" template="{{ url_for('pages.results', _external=true) }}?q={searchTerms}"/>
  <Url type="application/atom+xml" template="{{ url_for('api.feed', _external=true) }}?q={searchTerms}&amp;size={count?}&amp;page={startPage?}"/>
  <Url type="application/x-suggestions+json" template="{{ url_for('api.suggest', _external=true) }}?q={searchTerms}&amp;format=opensearch"/>
</OpenSearchDescription>
