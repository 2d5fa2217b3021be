"""The names of what every model is compared with."""

AGE_ONLY = "age_only"
# Variants that are always trained, so that every table has them.
BASELINES = ("constant", AGE_ONLY, "median_life")
RMS_RULE = "rms_rule"  # the alarms' control: scored beside the variants, so none may take its name

# On machines with no failure history: the built-in model, its data, protocol and controls.
GENERAL, RIGS, LEAVE_ONE_RIG_OUT = "general", "rigs", "leave_one_rig_out"
NO_KNOWLEDGE, EXTRAPOLATION = "no_knowledge", "extrapolation"
