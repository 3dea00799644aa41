"QO-4: where a strategy does well or badly."
