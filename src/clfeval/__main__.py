from clfeval.cli import main

main()
