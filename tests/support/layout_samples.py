"""Sample pages with every kind of block, for tests of the layouts."""

from portalsim.world.documents import compose
from portalsim.world.schema import Letterhead, PageSpec

FORM = """
Seen by:: Corliss Navarre, MD
Visit type:: Follow-up
Diagnosis:: M54.16, Radiculopathy of the lumbar region, with pain that runs down the left leg
Weeks of therapy:: 6
Last session:: 08/14/2026

# History
Zoë reports less pain since the last visit, and walks 20 minutes a day. She has kept up the home program, and takes
naproxen 500 mg twice a day with food. There is no new weakness, and no change in bladder or bowel control.

Has the patient used nicotine in the last 6 weeks?

[ ] Yes
[x] No

# Treatments tried
[x] Physical therapy, supervised, twice a week
[ ] Epidural steroid injection
[x] Anti-inflammatory medicine for at least four weeks, at a full dose, unless it was stopped for a side effect
[ ] Chiropractic care

# Measures
| Date | Pain (0 to 10) | Flexion | Oswestry | Remark |
| 07/03/2026 | 8 | 35 degrees | 52% | Guarded, and slow to rise from a chair |
| 08/14/2026 | 5 | 50 degrees | 38% | Moves more freely |

# Plan
- Go on with the home program.
- Return in 4 weeks.

~ Electronically signed by Corliss Navarre, MD on 08/20/2026.
"""
IDENTITY = [["Patient", "Okonkwo-Reyes, Zoë M"], ["DOB", "03/09/1968"], ["MRN", "4820917"], ["Date", "08/20/2026"]]


def pages(layout, markup=FORM, name="Harrowgate Spine and Rehabilitation", title="Spine follow-up visit", **fields):
    """Return the recipes of a document in this layout."""
    line = "1210 Fenwick Parkway, Marlow, OH 43000  |  Tel (740) 555-0142  |  Fax (740) 555-0143"
    head, paged = Letterhead(name=name, line=line, layout=layout), compose.paginate(compose.parse(markup))
    fields = {"letterhead": head, "title": title, "identity": IDENTITY, "serial": "D12345678", **fields}
    return [PageSpec(blocks=blocks, number=n, count=len(paged), **fields) for n, blocks in enumerate(paged, 1)]
