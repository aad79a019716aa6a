<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/">
  <title>{{ answer.request.q }} – {{ web.name }}</title>
  <id>{{ absolute(request.url_root, search_url(answer.request)) }}</id>
  <link href="{{ absolute(request.url_root, search_url(answer.request)) }}"/>
  <link rel="self" href="{{ absolute(request.url_root, search_url(answer.request, 'api.feed', page=answer.request.page)) }}"/>
  <updated>{{ now.isoformat() }}</updated>
  <author><name>{{ web.name }}</name></author>
  <opensearch:totalResults>{{ answer.total }}</opensearch:totalResults>
  <opensearch:startIndex>{{ answer.request.start + 1 }}</opensearch:startIndex>
  <opensearch:itemsPerPage>{{ answer.request.size }}</opensearch:itemsPerPage>
  {% for hit in answer.results %}
  <entry>
    <title>{{ hit.page.title }}</title>
    <link href="{{ absolute(request.url_root, page_link(hit.page.url, hit.anchor)) }}"/>
    <id>{{ hit.page.url }}</id>
    <updated>{{ (hit.published or now).isoformat() }}</updated>
    <summary>{{ hit.snippet.text }}</summary>
  </entry>
  {% endfor %}
</feed>
