# The Java worker and agent. Without javac 17 or ASM nothing is built, and Java is off.

JAVA ?= java
JAVAC ?= javac
ASM_JAR ?= /usr/share/java/asm.jar
ASM_COMMONS_JAR ?= $(dir $(ASM_JAR))asm-commons.jar

JAVA_SOURCES := $(sort $(shell find lang-shims/java -name '*.java' -not -path '*/targets/*'))
JAVA_LIBRARIES := $(ASM_JAR):$(ASM_COMMONS_JAR)
JAVA_CLASSES := $(BUILD)/obj/lang-shims/java
JAVA_AGENT := $(BUILD)/lang-shims/java/nyx.jar
# Inline concatenation spares each worker the start of the invokedynamic machinery.
JAVAC_FLAGS := --release 17 -encoding UTF-8 -proc:none -XDstringConcat=inline -cp $(JAVA_LIBRARIES)

ifeq ($(words $(wildcard $(ASM_JAR) $(ASM_COMMONS_JAR))),2)
# Asking javac for its version takes a fifth of a second, so a jar that exists is taken as proof.
ifneq ($(or $(wildcard $(JAVA_AGENT)),$(shell $(JAVAC) --release 17 -version 2>/dev/null)),)
BUILT_ASSETS += $(JAVA_AGENT)
endif
endif

$(JAVA_AGENT): $(JAVA_SOURCES)
	@echo "  JAVAC $@"
	@rm -rf $(JAVA_CLASSES) && mkdir -p $(JAVA_CLASSES) $(@D)
	@$(JAVAC) -J-XX:TieredStopAtLevel=1 $(JAVAC_FLAGS) -d $(JAVA_CLASSES) $^
	@$(JAVA) -cp $(JAVA_CLASSES):$(JAVA_LIBRARIES) Pack $(JAVA_CLASSES) $(ASM_JAR) $@
