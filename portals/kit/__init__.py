"""What every portal is built from: the app, forms, listings, dialogs and the document viewer."""
