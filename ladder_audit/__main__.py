from ladder_audit.cli.program import main

main()
