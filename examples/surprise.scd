// Plays a random walk to the listener, and posts each note's surprise.
// First run: listener serve --config examples/patches.toml
(
var listener = NetAddr("127.0.0.1", 9000);
thisProcess.openUDPPort(9001);
OSCdef(\surprise, { |message| "surprise %".format(message[1].round(0.01)).postln }, '/surprise', recvPort: 9001);
Routine {
    Pbrown(60, 72, 3).asStream.do { |pitch|
        listener.sendMsg("/note", pitch, 90);
        0.3.wait;
    }
}.play;
)
