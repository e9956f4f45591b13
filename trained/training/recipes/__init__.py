"""How each shipped model is made. Each recipe takes the folder of corpora and returns a card and parts."""

OPENSCORE = "OpenScore Lieder and String Quartets, by the OpenScore volunteers (CC0)"
LIEDER = "OpenScore Lieder, by the OpenScore volunteers (CC0)"
POP909 = "POP909, by Wang, Chen et al. 2020 (MIT)"
POP909_CL = "POP909-CL, by Yao, Chen, Dubnov and Berg-Kirkpatrick (MIT)"
BILLBOARD = "McGill Billboard, by Burgoyne, Wild and Fujinaga (CC0)"
WHEN_IN_ROME = "When in Rome's own analyses, by Gotham, Reenan and contributors (CC BY-SA 4.0)"
SHARE_ALIKE = "CC BY-SA 4.0, because it learnt from When in Rome"
