"""Documents: laying them out as pages, drawing them as PDFs, reading people's own files, and recognising copies."""
