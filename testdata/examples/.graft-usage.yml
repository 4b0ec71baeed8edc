# These figures are illustrative. The run counts are made up, and `graft usage --write` learnt the rest
# from made-up records: no model was called.
# A usage file is read only at a repository's root, so copy this folder to a new one to try it.
pipelines:
  # This is all that an entry needs.
  "chatbot.gft#SupportChat": {runs-per-month: 15000}
  "router.gft#Helpdesk":
    runs-per-month: 40000
    measured-runs: 200
    nodes:
      Billing:
        overhead: 504
        reads: {CustomerMessage: 27.2%, HouseStyle: 60%}
        output: 33.6%
      Expert:
        overhead: 924
        reads: {CustomerMessage: 25.1%, HouseStyle: 60%, Triage: 5%}
        output: 45.2%
        tool-input: 3622
        tool-output: 239
      Generalist:
        overhead: 502
        reads: {CustomerMessage: 27.4%, HouseStyle: 60%}
        output: 30.1%
      Sorter:
        overhead: 540
        reads: {CustomerMessage: 27.1%}
        output: 15.3%
        failures: 1%
        retry-failures: 0%
        routes:
          difficulty > 0.7 -> Expert: 11%
          else -> Generalist: 60%
          topic == billing -> Billing: 29%
    needed:
      Billing: {450: 1, 427: 2, 408: 3, 407: 4, 390: 5, 369: 7, 357: 9, 349: 12, 329: 15, 304: 19, 276: 25, 245: 32, 222: 40, 191: 50}
      CustomerMessage: {460: 1, 443: 2, 420: 3, 413: 4, 403: 5, 360: 7, 277: 9, 255: 13, 246: 18, 236: 23, 225: 29, 218: 37, 206: 47, 193: 59, 170: 75, 150: 95, 135: 120, 115: 150, 82: 189}
      Expert: {1672: 1, 1465: 2, 1260: 3, 1245: 4, 1093: 5, 1066: 7, 926: 9, 824: 12, 745: 15, 620: 19}
      Generalist: {394: 1, 380: 2, 349: 3, 347: 4, 288: 5, 281: 7, 279: 9, 275: 12, 259: 15, 253: 19, 234: 24, 224: 30, 210: 38, 186: 48, 176: 60, 150: 77, 119: 97}
      HouseStyle: {180: 200}
      Sorter: {55: 1, 46: 2, 45: 5, 43: 8, 42: 11, 41: 15, 40: 26, 37: 35, 35: 46, 33: 65, 31: 89, 30: 112, 27: 149, 22: 189}
      budget: {11500: 1, 10635: 2, 9242: 3, 8791: 4, 7287: 5, 7049: 7, 7006: 9, 6674: 12, 6158: 15, 5515: 19, 2729: 24, 2357: 30, 2204: 38, 2155: 48, 2124: 61, 2070: 77, 2016: 97, 1951: 122, 1886: 153, 1766: 192}
  "release_notes.gft#ReleaseNotes":
    runs-per-month: 4
    measured-runs: 12
    nodes:
      Describer:
        overhead: 570
        reads: {Changes: 11.3%}
        output: 28%
      Editor:
        overhead: 541
        reads: {Entry: 28%, HouseStyle: 60%, Release: 0.417%}
        output: 18.2%
      Grouper:
        overhead: 614
        reads: {Release: 43%}
        output: 27.1%
    items:
      Grouper.changes: [4.33, 6, 6.5, 7, 7, 7.17, 8.67, 10, 10, 10.8]
    needed:
      Describer: {109: 1, 92: 2, 87: 3, 83: 4, 76: 5, 73: 7, 70: 10}
      Editor: {740: 1, 680: 4, 560: 5, 500: 9, 320: 12}
      Grouper: {770: 1, 700: 4, 560: 5, 490: 9, 280: 12}
      HouseStyle: {180: 12}
      Release: {2560: 1, 2192: 2, 2027: 3, 2025: 4, 1997: 5, 1548: 7, 1316: 9, 1050: 12}
      budget: {13307: 1, 13057: 2, 13026: 3, 12379: 4, 10964: 5, 9342: 7, 9194: 9, 6761: 12}
