pythons: ["3.11"]
families:
  toys: {packages: toy, offers: toy-opt}
profiles:
  default: {builds: toys}
