from ladder_audit.cli import main

main()
