from lorelingo.cli import main

raise SystemExit(main())
