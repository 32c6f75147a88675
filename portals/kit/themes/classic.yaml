# The parts of the classic payer portal's themes. The last quarter of the palettes, typefaces and layouts is held out.
palettes:  # Brand, accent and highlight.
  - ["#00264d", "#003f7f", "#ffcc33"]
  - ["#0f3d1f", "#1c5c33", "#d9c98a"]
  - ["#33334d", "#4a4a73", "#c0c0d9"]
  - ["#003d40", "#005f63", "#f2a65a"]
  - ["#4d2600", "#7a3d00", "#e6c27a"]
  - ["#262626", "#8c1515", "#cccccc"]
  - ["#3a1450", "#592178", "#b8d977"]
  - ["#29404f", "#3b5f75", "#f0b8a0"]
colours: |
  :root {
    --header-top: var(--accent); --header-bottom: var(--brand); --header-rule: var(--highlight); --tagline-text: var(--highlight);
    --page: color-mix(in srgb, var(--highlight) 6%, #fff); --shade: color-mix(in srgb, var(--brand) 18%, #fff);
    --label-fill: color-mix(in srgb, var(--brand) 8%, #fff); --heading-fill: var(--accent); --dialog-heading-fill: var(--brand);
  }
typefaces: [Arimo, Open Sans, Inter, Roboto]
always: "nav.tree { width: 210px; }"
densities:
  - ":root { --size: 12px; --control: 21px; --gap: 3px; --cell: 2px 5px; } dt, dd { padding: 2px 5px; }"
  - ":root { --size: 13px; }"
  - ":root { --size: 13.5px; --control: 25px; --gap: 8px; --cell: 5px 7px; } dt, dd { padding: 4px 7px; }"
trims:
  - ""
  - |
    header { background: var(--brand); } h1 { text-transform: uppercase; border-bottom: 3px double var(--accent); }
    h2 { color: var(--brand); background: var(--shade); } dialog h2 { color: var(--text-inverse); } dt { text-align: right; font-weight: 600; }
  - |
    header { color: var(--brand); background: var(--surface); border-bottom-color: var(--accent); } header i { color: var(--accent); }
    th { color: var(--text-inverse); background: var(--accent); } .field > label[for], .field > legend { text-align: left; font-weight: 600; }
layouts:
  menu at the left: ""
  menu at the right: |
    nav.tree { order: 1; margin-left: auto; border-right: 0; border-left: 2px groove var(--raised-bevel); }
  dark menu: |
    nav.tree { padding: 8px 0; background: var(--brand); border: 0; }
    nav.tree b { padding: 2px 10px; color: var(--brand); background: var(--highlight); }
    nav.tree a { margin: 0 !important; padding: 3px 10px !important; color: var(--text-inverse); border: 0; text-decoration: none; }
  menu across the top: |
    .frame { display: block; } main { margin: 0 auto; }
    nav.tree { display: flex; flex-wrap: wrap; align-items: baseline; gap: 2px 0; width: auto; padding: 5px 12px; border: 0; border-bottom: 2px groove var(--raised-bevel); }
    nav.tree b { margin: 0 0 0 16px; } nav.tree b::after { content: ":"; } nav.tree a { margin: 0; padding: 2px 7px; border: 0; }
