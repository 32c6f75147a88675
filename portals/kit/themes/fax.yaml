# The parts of the fax service's themes. The last quarter of the palettes, typefaces and layouts is held out.
palettes:  # Brand, accent and highlight.
  - ["#14283c", "#1668b8", "#6db8ff"]
  - ["#15302a", "#13775a", "#5fd6a8"]
  - ["#2a2140", "#6a45c2", "#b9a0ff"]
  - ["#33191c", "#b82a3a", "#ff8f9b"]
  - ["#1c2b30", "#0a7184", "#55d2e6"]
  - ["#2b2b2b", "#4a5560", "#ffd24d"]
  - ["#301a2e", "#a12c8a", "#f59be0"]
  - ["#2c2a17", "#7a6300", "#e8cf5a"]
colours: |
  :root {
    --link: var(--accent); --logo: var(--highlight); --sidebar-fill: var(--brand);
    --sidebar-current: color-mix(in srgb, var(--brand) 80%, #fff); --box-fill: color-mix(in srgb, var(--accent) 3%, #fff);
    --shade: color-mix(in srgb, var(--accent) 7%, #fff); --line: color-mix(in srgb, var(--brand) 13%, #fff);
  }
typefaces: [Roboto, Inter, Open Sans, Arimo]
always: ".reader .viewer .tools { font-size: 12px; } .reader .tools :is(.button, button) { padding: 0 .6em; }"
densities:
  - ":root { --size: 13px; --control: 27px; --gap: 9px; --cell: 5px 8px; }"
  - ":root { --size: 14px; }"
  - ":root { --size: 14px; --control: 33px; --gap: 15px; --cell: 12px 10px; } h1 { font-size: 24px; }"
trims:
  - ""
  - ":root { --round: 0; } .box, .tag, aside nav a { border-radius: 0; } th { color: var(--text); background: var(--shade); }"
  - ":root { --round: 8px; } .box { border-radius: 12px; } .primary { border-radius: 18px; } tr:nth-child(even) td { background: var(--box-fill); }"
layouts:
  dark menu at the left: ""
  light menu at the left: |
    aside { color: var(--text); background: var(--shade); border-right: 1px solid var(--line); }
    aside b { color: var(--brand); } aside b span { color: var(--accent); }
    aside nav a[aria-current] { color: var(--accent); background: var(--surface); font-weight: 600; }
  menu across the top: |
    aside { position: static; width: auto; padding: 7px 18px; flex-direction: row; align-items: center; gap: 14px; }
    aside b, aside .primary { margin: 0; } aside nav { display: flex; gap: 4px; } aside nav a { gap: 8px; }
    aside small { margin: 0 0 0 auto; text-align: right; } main { margin-left: 0; }
  menu at the right: |
    aside { inset: 0 0 0 auto; } main { margin: 0 150px 0 0; }
    .reader { grid-template-columns: 232px minmax(0, 1fr); } .reader > .viewer { order: 1; }
