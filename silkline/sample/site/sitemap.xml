<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  <url><loc>/</loc></url>
  <url><loc>/silk/</loc></url>
  <url><loc>/silk/dragline.html</loc></url>
  <url><loc>/silk/sticky-silk.html</loc></url>
  <url><loc>/silk/modelling.html</loc></url>
  <url><loc>/webs/</loc></url>
  <url><loc>/webs/orb-web.html</loc></url>
  <url><loc>/webs/sheets-and-funnels.html</loc></url>
  <url><loc>/spiders/</loc></url>
  <url><loc>/spiders/garden-spider.html</loc></url>
  <url><loc>/spiders/jumping-spiders.html</loc></url>
  <url><loc>/spiders/diving-bell-spider.html</loc></url>
  <url><loc>/journal/</loc></url>
  <url><loc>/journal/dew.html</loc><lastmod>2024-09-14</lastmod></url>
  <url><loc>/journal/ballooning.html</loc><lastmod>2024-10-26</lastmod></url>
  <url><loc>/journal/winter.html</loc><lastmod>2025-03-08</lastmod></url>
  <url><loc>/glossary.html</loc></url>
  <url><loc>/about.html</loc></url>
  <url><loc>/spiders/bolas-spider.html</loc></url>
  <url><loc>/de/kreuzspinne.html</loc></url>
  <url><loc>/ja/jorogumo.html</loc></url>
</urlset>
