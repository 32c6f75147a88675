# The parts of the modern payer portal's themes. The last quarter of the palettes, typefaces and layouts is held out.
palettes:  # Brand, accent and highlight.
  - ["#0b4a45", "#0b7268", "#f2b134"]
  - ["#3b1d6e", "#6636bd", "#ef7bb4"]
  - ["#0c3559", "#0b66b3", "#6cc24a"]
  - ["#5e2410", "#b04310", "#f5b942"]
  - ["#1d4220", "#2b7431", "#9ccc3c"]
  - ["#1f2937", "#3d4f6b", "#f08a3c"]
  - ["#59123f", "#a11f6f", "#4cc3d9"]
  - ["#3d3a12", "#6b6410", "#e0703a"]
colours: |
  :root {
    --accent-secondary: var(--highlight); --page: color-mix(in srgb, var(--accent) 4%, #fff);
    --shade: color-mix(in srgb, var(--accent) 7%, #fff); --line: color-mix(in srgb, var(--brand) 13%, #fff);
    --step-ahead: color-mix(in srgb, var(--brand) 18%, #fff); --welcome-text: color-mix(in srgb, var(--accent) 14%, #fff);
    --text: color-mix(in srgb, var(--brand) 25%, #1a1a1a); --text-muted: color-mix(in srgb, var(--brand) 20%, #666);
  }
typefaces: [Inter, Roboto, Arimo, Open Sans]
always: |
  header { height: auto; min-height: 56px; padding: 0 20px; } .brand { margin-right: 8px; } .brand::before { flex: none; }
  .brand[data-initial]::before { content: ""; }
  header nav { flex-wrap: wrap; } header nav a { min-height: 38px; padding: 0 8px; font-size: 13.5px; }
densities:
  - ":root { --size: 13px; --control: 29px; --gap: 10px; --cell: 5px 8px; } .card { padding: 12px 14px; } h1 { font-size: 19px; }"
  - ":root { --size: 14px; }"
  - ":root { --size: 14.5px; --control: 37px; --gap: 16px; --cell: 10px; } h1 { font-size: 25px; }"
trims:
  - ".brand::before { border-radius: 7px; }"
  - |
    :root { --round: 2px; } .card, .tag { border-radius: 2px; } .card { border-top: 3px solid var(--accent); }
    .card th { background: var(--shade); color: var(--text); } .brand::before { width: 20px; height: 20px; border-radius: 0; rotate: 45deg; }
  - |
    :root { --round: 10px; --page: var(--surface); } .card { border-radius: 16px; border-width: 2px; }
    button:not(.link), .button { border-radius: 20px; } .brand::before { border-radius: 50% 50% 50% 0; }
layouts:
  light bar: ""
  dark bar: |
    header { background: var(--brand); border: 0; } .brand, header button.link { color: var(--text-inverse); }
    .brand::before { background: var(--highlight); } header nav a { color: var(--welcome-text); }
    header nav a[aria-current] { color: var(--text-inverse); border-bottom-color: var(--highlight); }
  menu on a second bar: |
    header { flex-wrap: wrap; gap: 0 6px; } .brand { height: 48px; font-size: 20px; }
    header nav { order: 1; flex: 1 0 100%; margin: 0 -20px; padding: 0 12px; background: var(--accent); }
    header nav a { padding: 0 14px; color: var(--text-inverse); border: 0; }
    header nav a[aria-current] { color: var(--text-inverse); background: var(--brand); }
  menu at the left: |
    @media (min-width: 1200px) {
      body:has(header nav) { padding-left: 190px; }
      header:has(nav) { position: fixed; inset: 0 auto 0 0; width: 190px; padding: 18px 12px; flex-direction: column; align-items: stretch; border: 0; border-right: 1px solid var(--line); }
      header:has(nav) .brand { margin: 0 0 14px 4px; font-size: 15px; line-height: 1.2; white-space: normal; }
      header nav { flex-direction: column; } header nav a { padding: 0 12px; border: 0; border-radius: var(--round); }
      header nav a[aria-current] { background: var(--shade); } header .push { flex: 1; } header form { padding-left: 12px; }
    }
