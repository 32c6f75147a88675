# The parts of the EHR's themes. The last quarter of the palettes, typefaces and layouts is held out.
palettes:  # Brand, accent and highlight.
  - ["#1b3a5c", "#1f5f99", "#7cc4f2"]
  - ["#3d2b5e", "#5d3f99", "#f2b75c"]
  - ["#2e3740", "#0b6a78", "#5fd4c4"]
  - ["#5c1f33", "#8f2d4f", "#f5c1a1"]
  - ["#24452a", "#2f6b39", "#c9e37a"]
  - ["#0d4660", "#00688f", "#ffb357"]
  - ["#4a3524", "#84501d", "#f0cf85"]
  - ["#23265e", "#3f44a8", "#ff9fb0"]
colours: |
  :root {
    --logo: var(--highlight); --link: var(--accent); --nav-text: color-mix(in srgb, var(--brand) 12%, #fff);
    --page: color-mix(in srgb, var(--brand) 7%, #fff); --shade: color-mix(in srgb, var(--accent) 10%, #fff);
    --line: color-mix(in srgb, var(--brand) 17%, #fff); --panel-border: color-mix(in srgb, var(--brand) 26%, #fff);
    --heading-fill: color-mix(in srgb, var(--accent) 16%, #fff); --tab-fill: color-mix(in srgb, var(--brand) 15%, #fff);
    --table-head-fill: color-mix(in srgb, var(--accent) 6%, #fff); --row-stripe: color-mix(in srgb, var(--brand) 3%, #fff);
  }
typefaces: [Open Sans, Roboto, Arimo, Inter]
always: |
  th { white-space: normal; vertical-align: bottom; }
  .listing:has(th:nth-child(9)) td { max-width: 250px; }
  @media (min-width: 1200px) { .viewer .tools { flex-wrap: nowrap; white-space: nowrap; } }
  .top .brand::before { flex: none; }
densities:
  - ":root { --size: 12px; --control: 24px; --gap: 6px; --cell: 2px 6px; } .listing td { padding-block: 2px; }"
  - ":root { --size: 12.5px; --control: 26px; --gap: 8px; --cell: 3px 7px; }"
  - ":root { --size: 13px; --control: 29px; --gap: 11px; --cell: 5px 7px; } .listing td { padding-block: 6px; }"
trims:
  - ".top .brand::before { width: 15px; height: 15px; border-radius: 50%; }"
  - |
    :root { --round: 0; --row-stripe: var(--surface); } .panel, .tabs a, .tag { border-radius: 0; }
    .panel > h2 { color: var(--text-inverse); background: var(--accent); } .panel > h2 a { color: inherit; text-decoration: underline; }
    .panel td + td, .panel th + th { border-left: 1px solid var(--line); } .panel .entries :is(td, th) { border: 0; }
    .top .brand::before { width: 13px; height: 13px; border-radius: 0; }
  - |
    :root { --round: 6px; } .panel { border-radius: 8px; border-color: var(--line); }
    .panel > h2 { padding-block: 6px; background: none; border-bottom: 1px solid var(--line); }
    .tabs { margin-bottom: 6px; gap: 5px; } .tabs a { border: 0; border-radius: 14px; }
    .tabs a[aria-current] { margin: 0; color: var(--text-inverse); background: var(--accent); }
    .top .brand::before { width: 12px; height: 12px; border-radius: 3px; rotate: 45deg; }
layouts:
  tabs on a dark bar: ""
  light bar, chart menu at the right: |
    .top { height: 44px; color: var(--brand); background: var(--surface); border-bottom: 1px solid var(--panel-border); }
    .top .brand::before { background: var(--accent); } .top input { border: 1px solid var(--control-border); }
    .top nav a { color: var(--text); border-block: 3px solid transparent; }
    .top nav a[aria-current] { margin: 0; padding-bottom: 0; color: var(--accent); background: none; border-bottom-color: var(--accent); border-radius: 0; }
    .patient { background: var(--heading-fill); border: 0; } .side { order: 1; } .side + main { padding: 8px 0 16px 12px; }
    .side a { border-left: 0; border-right: 3px solid transparent; }
  two bars, chart menu as a strip: |
    .top { flex-wrap: wrap; height: auto; padding-top: 5px; }
    .top nav { order: 1; flex: 1 0 100%; height: 28px; margin: 5px -12px 0; padding: 0 4px; background: var(--accent); }
    .top nav a { color: var(--text-inverse); } .top nav a[aria-current] { margin: 0; padding-bottom: 0; border-radius: 0; }
    .frame:has(> .side:not(.wide)) { display: block; } .side:not(.wide) + main { padding-left: 12px; }
    .side:not(.wide) { display: flex; flex-wrap: wrap; width: auto; padding: 0 4px; background: var(--tab-fill); }
    .side:not(.wide) a { padding: 4px 10px; border-left: 0; border-bottom: 2px solid transparent; }
    .side:not(.wide) a[aria-current] { border-color: var(--accent); }
  main menu at the left: |
    @media (min-width: 1200px) {
      body { padding-left: 124px; }
      .top { color: var(--text); background: var(--surface); border-bottom: 1px solid var(--panel-border); }
      .top .brand { position: fixed; z-index: 1; left: 9px; top: 9px; font-size: 15px; color: var(--text-inverse); }
      .top nav { position: fixed; inset: 0 auto 0 0; width: 124px; padding-top: 46px; flex-direction: column; background: var(--brand); }
      .top nav a, .top nav a[aria-current] { margin: 0; padding: 9px 10px; border-radius: 0; }
      .top form { margin: 0 auto 0 0; } .top input { width: 320px; border: 1px solid var(--control-border); }
      .patient, .patient dl { gap: 0 18px; } .patient > div { flex: none; } .listing:has(th:nth-child(9)) td { max-width: 200px; }
      .side:not(.wide) { width: 132px; }
    }
